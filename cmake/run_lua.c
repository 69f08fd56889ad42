/* Usage: run_lua SCRIPT ARGUMENT…
 * An interpreter on the very library that the command links, so that what embed.lua compiles will load there.
 */
#include <lauxlib.h>
#include <lualib.h>
#include <stdio.h>

int main(int argc, char **argv)
{
    lua_State *L = luaL_newstate();
    if (argc < 2 || !L || !lua_checkstack(L, argc + LUA_MINSTACK))
        return 2;
    luaL_openlibs(L);
    int status = luaL_loadfile(L, argv[1]);
    for (int i = 2; status == LUA_OK && i < argc; i++)
        lua_pushstring(L, argv[i]);
    if (status != LUA_OK || (status = lua_pcall(L, argc - 2, 0, 0)) != LUA_OK)
        fprintf(stderr, "%s\n", lua_tostring(L, -1));
    lua_close(L);
    return status;
}
