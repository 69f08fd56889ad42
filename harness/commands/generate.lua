local build = require("harness.build")
local emit = require("generators.emit")
local host = require("host")
local paths = require("harness.paths")
local request = require("harness.request")
local store = require("harness.entry.store")
local tables = require("generators.tables")

---Makes `folder` hold `files`, touching only what differs. What runs leave there is not ours to remove.
---@param folder string
---@param files table<string, string>
---@return boolean changed
local function synchronize(folder, files)
  local changed = false
  for file, content in pairs(files) do
    if paths.read(folder .. "/" .. file) ~= content then
      paths.write(folder .. "/" .. file, content)
      changed = true
    end
  end
  for _, path in ipairs(paths.files(folder)) do
    local file = path:sub(#folder + 2)
    local log = file:match("LastTestsFailed[^/]*%.log$")
    if not files[file] and not file:match("^runs/") and (not file:match("Testing/Temporary/") or log and changed) then
      host.remove(path)
    end
  end
  return changed
end

---Tells whoever configures which platform was chosen, and what will not run as they may expect.
---@param entries Entry[]
local function describe(entries)
  local told = {}
  for _, entry in ipairs(entries) do
    if entry.unavailable and not told[entry.unavailable] then
      told[entry.unavailable] = true
      print(("%s will not run: %s"):format(entry.testcase, entry.unavailable))
    end
  end
  print(("%d entries for the platform %s"):format(#entries, request.build_platform().name))
end

---@type Subcommand
return {
  usage = "BUILD",
  help = "Write a build's entries. CMake calls this.",
  least = 1,
  most = 1,
  options = { { name = "describe", help = "say what was generated" } },
  main = function(operands, options)
    local selected = request.plan({}, {}, options.describe and function(case, platform)
      print(("%s runs on %s, as its own config says"):format(case.place, platform.name))
    end)
    local folder, output, entries = operands[1] .. "/entries", operands[1] .. "/results", {}
    for index, entry in ipairs(selected) do
      entries[index] = store.complete(entry, function()
        return output
      end)
    end

    local files = tables.merge(
      store.files(entries, output, build.settings().strict == "ON"),
      emit.tree(entries, { executable = operands[1] .. "/bin/shakedown", plan = folder })
    )
    if synchronize(folder, files) then -- `ctest --rerun-failed` goes by numbers, which may have moved
      for _, name in ipairs(host.list(operands[1] .. "/Testing/Temporary") or {}) do
        if name:match("^LastTestsFailed") then
          host.remove(operands[1] .. "/Testing/Temporary/" .. name)
        end
      end
    end
    if options.describe then
      describe(selected)
    end
    return 0
  end,
}
