/* Hashes and POSIX extended regular expressions. */
#include "host.h"
#include "text.h"

#include <inttypes.h>
#include <regex.h>
#include <stdio.h>

static int hash(lua_State *L)
{
    size_t length;
    const char *text = luaL_checklstring(L, 1, &length);
    char digits[17];
    snprintf(digits, sizeof digits, "%016" PRIx64, sd_hash(SD_HASH_START, text, length));
    lua_pushstring(L, digits);
    return 1;
}

static int free_regex(lua_State *L)
{
    regfree(lua_touserdata(L, 1));
    return 0;
}

static int last_match(lua_State *L)
{
    const regex_t *regex = lua_touserdata(L, lua_upvalueindex(1));
    size_t length;
    const char *text = luaL_checklstring(L, 1, &length);
    regmatch_t last = {-1, -1};
    for (regoff_t from = 0; (size_t)from <= length;) {
        regmatch_t found[2] = {{from, (regoff_t)length}};
        if (regexec(regex, text, 2, found, REG_STARTEND) != 0)
            break;
        regmatch_t capture = found[regex->re_nsub ? 1 : 0];
        if (capture.rm_so < 0)
            capture = (regmatch_t){0, 0};
        if (capture.rm_eo > capture.rm_so || last.rm_so < 0)
            last = capture;
        from = found[0].rm_eo + (found[0].rm_eo == found[0].rm_so);
    }
    if (last.rm_so < 0)
        return 0;
    lua_pushlstring(L, text + last.rm_so, (size_t)(last.rm_eo - last.rm_so));
    return 1;
}

static int compile_regex(lua_State *L)
{
    const char *pattern = luaL_checkstring(L, 1);
    regex_t *regex = lua_newuserdatauv(L, sizeof *regex, 0);
    int code = regcomp(regex, pattern, REG_EXTENDED | REG_NEWLINE);
    if (code) {
        char cause[128];
        regerror(code, regex, cause, sizeof cause);
        lua_pushnil(L);
        lua_pushstring(L, cause);
        return 2;
    }
    luaL_newmetatable(L, "regex");
    lua_pushcfunction(L, free_regex);
    lua_setfield(L, -2, "__gc");
    lua_setmetatable(L, -2);
    lua_pushcclosure(L, last_match, 1);
    return 1;
}

const luaL_Reg host_text[] = {{"hash", hash}, {"regex", compile_regex}, {NULL, NULL}};
