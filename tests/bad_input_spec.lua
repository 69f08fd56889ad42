local support = require("tests.support.init")

local function lua_case(text)
  return "return { cases = { " .. text .. " } }"
end

local function stream(text)
  return lua_case('{ testcase = "hardware.cudaUnified.Stream", ' .. text .. " }")
end

local function command(text)
  return lua_case('{ testcase = "a.b.c", command = { "true" }, ' .. text .. " }")
end

local function waiver(text)
  return 'return { waivers = { { entry = "*", ' .. text .. " } } }"
end

local yaml_bomb = "a0: &a0 [x, x, x, x, x, x, x, x]\n"
for level = 1, 20 do
  yaml_bomb = yaml_bomb .. ("a%d: &a%d [%s]\n"):format(level, level, ("*a" .. level - 1):rep(8, ", "))
end

-- The file's ending, its text, and what the message says after the file's name.
local refusals = {
  { "lua", "return {\n cases = = }", "line 2: unexpected symbol" },
  { "lua", "local x = 1", "expected the file to return a table" },
  { "lua", "return {}", "expected cases or waivers" },
  { "lua", "\27Lua", "attempt to load a binary chunk" },
  { "lua", "io.open('x')", "line 1: attempt to index a nil value (global 'io')" },
  { "lua", "os.exit(0)", "line 1: attempt to index a nil value (global 'os')" },
  { "lua", "require('host')", "line 1: attempt to call a nil value (global 'require')" },
  { "lua", "load('')", "line 1: attempt to call a nil value (global 'load')" },
  { "lua", "dofile('x')", "line 1: attempt to call a nil value (global 'dofile')" },
  { "lua", "return { case = {} }", 'unknown key "case"; did you mean "cases"?' },
  { "lua", "return { cases = { {}, name = 1 } }", "cases: expected a list without gaps" },
  { "lua", "return { cases = { {}, nil, {} } }", "cases: the list has a gap" },
  { "lua", "return { name = print }", "name: expected data, found a function" },
  { "lua", "return { name = 0/0 }", "name: expected a finite number" },
  { "lua", "return { name = 'a\\0b' }", "name: expected UTF-8 text without NUL" },
  { "lua", "return setmetatable({}, { __index = {} })", "expected a plain table" },
  { "lua", "local t = {}; t.t = t; return t", "t.t.t.t.t.t: nested deeper than the limit of 64" },
  {
    "lua",
    "return { platforms = { 'cdua' }, cases = { { testcase = 'a.b.c' } } }",
    'platforms: unknown platform "cdua"; did you mean "cuda"?',
  },
  {
    "lua",
    lua_case('{ testcase = "hardware.cudaUnified.Streem" }'),
    'case 1: unknown testcase "hardware.cudaUnified.Streem"; did you mean',
  },
  {
    "lua",
    lua_case('{ testcase = "../..", command = { "x" } }'),
    "case 1: testcase: expected <category>.<framework>.<name>",
  },
  { "lua", lua_case('{ testcase = "a.b.c", command = "ls -l" }'), 'case 1: command: expected a list, found "ls -l"' },
  {
    "lua",
    stream("config = { arraysize = 1 }"),
    'case 1: config: unknown key "arraysize"; did you mean "array_size"?',
  },
  {
    "lua",
    stream("config = { array_size = 'big' }"),
    'case 1: config: array_size: expected a size (4096, 256M) of at least 1, found "big"',
  },
  { "lua", stream("config = { iterations = 2.5 }"), "case 1: config: iterations: expected a whole number" },
  { "lua", stream("config = { device = 'tpu' }"), 'case 1: config: device: unknown platform "tpu"' },
  {
    "lua",
    stream("config = { device = 'cpu', platform = 'cuda' }"),
    "case 1: config: platform is cuda but device is cpu",
  },
  { "lua", stream("sweep = { dtype = { 'fp8' } }"), "case 1: sweep: dtype: expected one of fp32, fp64" },
  { "lua", stream("sweep = { dtyp = { 'fp32' } }"), 'case 1: sweep: unknown key "dtyp"; did you mean "dtype"?' },
  { "lua", stream("sweep = { platform = { 'cpu' } }"), "case 1: sweep: an entry's name holds no platform" },
  { "lua", stream("command = { 'true' }"), "case 1: hardware.cudaUnified.Stream has a driver of its own" },
  { "lua", stream("extract = { a = 'b' }"), 'case 1: "extract" is for a case with a command' },
  { "lua", command("sweep = { n = {} }"), "case 1: sweep: n: expected a list that is not empty" },
  { "lua", command("sweep = { n = { {} } }"), "case 1: sweep: n: item 1: expected a string, number or boolean" },
  { "lua", command("sweep = { n = { 1 } }, rows = { { n = 2 } }"), "case 1: row 1: n is in the sweep too" },
  {
    "lua",
    command("sweep = { size = { 1 } }, exclude = { { sise = 1 } }"),
    'case 1: exclude 1: unknown param "sise"; did you mean "size"?',
  },
  {
    "lua",
    command("rows = { { grid = 1 } }, env = { A = '{gird}' }"),
    'case 1: env: A: unknown key "gird"; did you mean "grid"?',
  },
  { "lua", command("env = { A = '{' }"), "case 1: env: A: a { is not closed" },
  { "lua", command("env = { ['A=B'] = 1 }"), "case 1: env: a variable's name" },
  { "lua", command("extract = { m = '(' }"), "case 1: extract: m: bad regular expression" },
  { "lua", command("limits = { m = { minimum = 1 } }"), 'case 1: limits: m: unknown key "minimum"' },
  {
    "lua",
    command("limits = { m = {} }"),
    "case 1: limits: m: expected a table of keys and values that is not empty",
  },
  { "lua", command("limits = { m = { min = 2, max = 1 } }"), "case 1: limits: m: min 2 is above max 1" },
  { "lua", command("timeout = -1"), "case 1: timeout: expected a number from" },
  { "lua", command("cover = 3"), "case 1: cover: expected 2" },
  { "lua", command("needs = { processors = 0 }"), "case 1: needs: processors: expected a whole number" },
  {
    "lua",
    command('}, { testcase = "A.B.C", command = { "false" }'),
    "case 2: the entry a.b.c differs in its command from the one at",
  },
  { "lua", waiver(""), 'waiver 1: the key "reason" is missing' },
  { "lua", waiver("reason = 'r', expires = '2027-02-30'"), "waiver 1: expires: expected a date" },
  { "json", '{\n"cases": [,]}', "line 2, column 11: unexpected token" },
  { "json", "", "line 1, column 0: unexpected token near end of file" },
  { "json", '{"a": 1, "a": 2}', "line 1, column 12: duplicate object key" },
  { "json", "[]", 'the key "run_id" is missing' },
  { "json", "7", "expected a table of keys and values, found 7" },
  { "json", ("["):rep(65) .. ("]"):rep(65), "nested deeper than the limit of 64" },
  { "json", ("["):rep(100000), "nested deeper than the limit of 64" },
  { "json", (" "):rep((16 << 20) + 1), "larger than the limit of 16 MiB" },
  { "yaml", "cases:\n  - a: [\n", "line 3: did not find expected node content" },
  { "yaml", "name: a\nname: b\n", 'line 2: the key "name" appears twice' },
  { "yaml", "name: a\n---\nname: b\n", "line 2: expected one document" },
  { "yaml", "# nothing\n", "the file is empty" },
  { "yaml", ("["):rep(100000), "line 1: nested deeper than the limit of 64" },
  { "csv", "", "expected a name that ends in .lua" },
  { "txt", "", "expected MPICH's coll_cvars.txt" },
}

describe("bad input", function()
  for _, refusal in ipairs(refusals) do
    it("is refused: " .. refusal[3], function()
      local file = "in." .. refusal[1]
      local folder = support.folder({ [file] = refusal[2] })
      support.contains(folder:shakedown(2, "run", file), file .. ": " .. refusal[3])
      assert.is_nil(require("host").kind(folder.path .. "/output"))
    end)
  end

  local excesses = {
    { "lua", "while true do pcall(function() while true do end end) end", "limit of 5 s" },
    { "lua", "return { ('a'):rep(50):find(('.-'):rep(30) .. 'b') }", "limit of 5 s" },
    { "lua", "while true do pcall(string.rep, 'x', 1500000000) end", "limit of 1 GiB" },
    { "yaml", yaml_bomb, "limit of" },
    {
      "lua",
      "local v = {} for i = 1, 1000 do v[i] = i end " .. command("sweep = { a = v, b = v, c = v, d = v }"),
      "1000000000000 entries, more than the limit of 1,000,000",
    },
  }
  for number, excess in ipairs(excesses) do
    it(("past a limit is refused (%d)"):format(number), function()
      local file = "in." .. excess[1]
      support.contains(support.folder({ [file] = excess[2] }):shakedown(2, "list", file), file, excess[3])
    end)
  end

  it("in a folder is named file by file, and earlier results stay", function()
    local folder =
      support.folder({ ["in/good.lua"] = command(""), ["in/notes.md"] = "", ["in/deeper/bad.lua"] = "?" })
    folder:shakedown(0, "run", "in")
    local before = folder:results()
    folder:write({ ["in/a.json"] = "{", ["in/b.lua"] = stream("config = { device = 'tpu' }"), ["in/c.yaml"] = "[" })
    support.contains(
      folder:shakedown(2, "run", "in", "absent.lua"),
      "in/a.json: ",
      "in/b.lua: ",
      "in/c.yaml: ",
      "absent.lua: No such file"
    )
    assert.same(before, folder:results())
  end)

  it("on the command line is refused", function()
    local folder = support.folder({ ["s.lua"] = command(""), ["empty/.keep"] = "" })
    support.contains(folder:shakedown(2, "rnu"), 'did you mean "run"')
    support.contains(folder:shakedown(2, "run", "s.lua", "--strcit"), 'did you mean "--strict"')
    support.contains(folder:shakedown(2, "run", "s.lua", "--output"), "--output needs a value")
    support.contains(folder:shakedown(2, "run", "s.lua", "-j", "0"), "-j: expected a whole number")
    support.contains(folder:shakedown(2, "run", "s.lua", "--platform", "metx"), 'did you mean "metax"')
    support.contains(folder:shakedown(2, "run", "s.lua", "--output", "s.lua/x"), "Not a directory")
    support.contains(folder:shakedown(2, "run", "empty"), "holds no file")
    support.contains(folder:shakedown(2, "report"), "usage: shakedown report")
    support.contains(folder:shakedown(2, "report", "absent"), "absent: No such file")
    support.contains(folder:shakedown(2, "help", "stream"), "unknown testcase")
  end)
end)
