/* Lua values to and from Jansson's. */
#include "host.h"
#include "text.h"

#include <math.h>
#include <string.h>

static const char object_mark[] = "json object";

void host_mark_object(lua_State *L)
{
    luaL_newmetatable(L, object_mark);
    lua_setmetatable(L, -2);
}

static json_t *convert(lua_State *L, int index, int depth);

static json_t *convert_table(lua_State *L, int index, int depth)
{
    lua_Integer length = (lua_Integer)lua_rawlen(L, index);
    if (length) {
        json_t *array = json_array();
        for (lua_Integer i = 1; i <= length; i++) {
            lua_rawgeti(L, index, i);
            json_array_append_new(array, convert(L, lua_gettop(L), depth));
            lua_pop(L, 1);
        }
        return array;
    }

    json_t *object = json_object();
    for (lua_pushnil(L); lua_next(L, index); lua_pop(L, 1)) {
        luaL_argexpected(L, lua_type(L, -2) == LUA_TSTRING, 1, "a table with string keys");
        json_auto_t *key = convert(L, lua_gettop(L) - 1, depth);
        json_object_set_new_nocheck(object, json_string_value(key), convert(L, lua_gettop(L), depth));
    }
    if (json_object_size(object))
        return object;
    if (lua_getmetatable(L, index)) {
        lua_pop(L, 1);
        return object;
    }
    json_decref(object);
    return json_array();
}

static json_t *convert(lua_State *L, int index, int depth)
{
    size_t length;
    const char *text;
    switch (lua_type(L, index)) {
    case LUA_TNIL:
    case LUA_TLIGHTUSERDATA:
        return json_null();
    case LUA_TBOOLEAN:
        return json_boolean(lua_toboolean(L, index));
    case LUA_TNUMBER:
        if (lua_isinteger(L, index))
            return json_integer(lua_tointeger(L, index));
        return isfinite(lua_tonumber(L, index)) ? json_real(lua_tonumber(L, index)) : json_null();
    case LUA_TSTRING:
        text = lua_tolstring(L, index, &length);
        return sd_json_text(text, length);
    default:
        luaL_argexpected(L, lua_istable(L, index) && depth < 2 * HOST_NESTING_LIMIT, 1, "plain data");
        luaL_checkstack(L, 4, NULL);
        return convert_table(L, index, depth + 1);
    }
}

json_t *host_to_json(lua_State *L, int index)
{
    return convert(L, lua_absindex(L, index), 0);
}

/* Returns 0, with the stack in any state, if `value` is nested too deeply. */
static int push(lua_State *L, json_t *value, int depth)
{
    const char *key;
    size_t index;
    json_t *member;
    if ((json_is_object(value) || json_is_array(value)) &&
        (depth >= HOST_NESTING_LIMIT || !lua_checkstack(L, 4)))
        return 0;
    switch (json_typeof(value)) {
    case JSON_OBJECT:
        lua_createtable(L, 0, (int)json_object_size(value));
        host_mark_object(L);
        json_object_foreach (value, key, member) {
            if (!push(L, member, depth + 1))
                return 0;
            lua_setfield(L, -2, key);
        }
        break;
    case JSON_ARRAY:
        lua_createtable(L, (int)json_array_size(value), 0);
        json_array_foreach (value, index, member) {
            if (!push(L, member, depth + 1))
                return 0;
            lua_rawseti(L, -2, (lua_Integer)index + 1);
        }
        break;
    case JSON_STRING:
        lua_pushlstring(L, json_string_value(value), json_string_length(value));
        break;
    case JSON_INTEGER:
        lua_pushinteger(L, json_integer_value(value));
        break;
    case JSON_REAL:
        lua_pushnumber(L, json_real_value(value));
        break;
    case JSON_NULL:
        lua_pushlightuserdata(L, NULL);
        break;
    default:
        lua_pushboolean(L, json_is_true(value));
    }
    return 1;
}

static int decode(lua_State *L)
{
    size_t length;
    const char *text = luaL_checklstring(L, 1, &length);
    json_error_t error;
    json_auto_t *value = json_loadb(text, length, JSON_DECODE_ANY | JSON_REJECT_DUPLICATES, &error);
    if (value && push(L, value, 0))
        return 1;

    lua_settop(L, 0);
    lua_pushnil(L);
    if (value || json_error_code(&error) == json_error_stack_overflow)
        lua_pushliteral(L, HOST_NESTING_MESSAGE);
    else
        lua_pushfstring(L, "line %d, column %d: %s", error.line, error.column, error.text);
    return 2;
}

static int encode(lua_State *L)
{
    /* 15 digits give back every decimal that a person types, and 0.41 stays 0.41. 17 lose nothing. */
    static const char *const styles[] = {"line", "page", "exact", NULL};
    static const size_t flags[] = {JSON_COMPACT | JSON_REAL_PRECISION(15),
                                   JSON_INDENT(2) | JSON_REAL_PRECISION(15),
                                   JSON_COMPACT | JSON_REAL_PRECISION(17)};
    size_t style = flags[luaL_checkoption(L, 2, "line", styles)];
    json_auto_t *value = host_to_json(L, 1);
    sd_auto char *text = sd_allocated(json_dumps(value, style | JSON_ENCODE_ANY | JSON_SORT_KEYS));
    lua_pushstring(L, text);
    return 1;
}

static int object(lua_State *L)
{
    luaL_checktype(L, 1, LUA_TTABLE);
    lua_settop(L, 1);
    host_mark_object(L);
    return 1;
}

const luaL_Reg host_json[] = {{"decode", decode}, {"encode", encode}, {"object", object}, {NULL, NULL}};
