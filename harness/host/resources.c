#include "host.h"

#include <string.h>

static int resource(lua_State *L)
{
    const char *name = luaL_checkstring(L, 1);
    for (const host_resource *file = host_embedded; file->name; file++) {
        if (strcmp(file->name, name) == 0) {
            lua_pushlstring(L, (const char *)file->bytes, file->length);
            return 1;
        }
    }
    return 0;
}

static int resources(lua_State *L)
{
    size_t length;
    const char *prefix = luaL_checklstring(L, 1, &length);
    lua_Integer count = 0;
    lua_newtable(L);
    for (const host_resource *file = host_embedded; file->name; file++) {
        if (strncmp(file->name, prefix, length) == 0) {
            lua_pushstring(L, file->name);
            lua_rawseti(L, -2, ++count);
        }
    }
    return 1;
}

const luaL_Reg host_resources[] = {{"resource", resource}, {"resources", resources}, {NULL, NULL}};
