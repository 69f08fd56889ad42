local build = require("harness.build")
local catalogue = require("generators.catalogue")
local fields = require("generators.fields")
local modules = require("harness.modules")
local request = require("harness.request")

---@type Subcommand
return {
  usage = "",
  help = "Compile the back end of the build's platform. CMake calls this.",
  most = 0,
  main = function()
    -- The samples and the back end share their compiler, and so the keys of SET that choose it.
    local settings, config = build.settings(), {}
    local keys = catalogue.get("compatibility.CudaFeatures.Compile", "backend").config
    for _, assignment in ipairs(settings.set) do
      local key, words = assignment:match("^([^=]*)=(.*)")
      if key == "compiler" or key == "toolkit" or key == "sms" then
        config[key] = fields.check(keys[key], fields.parse(keys[key], words), "SET " .. key, settings.source)
      end
    end
    modules.build(request.build_platform(), config, request.warn)
    return 0
  end,
}
