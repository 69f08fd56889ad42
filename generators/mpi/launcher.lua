-- How the ranks of an entry are started, with the MPI that the build found.
local build = require("harness.build")
local tables = require("generators.tables")

local launcher = {}

---@type table<string, Field>
launcher.keys = {
  mpiexec = { type = "program", help = "the launcher, in place of the one that the build found" },
  hostfile = { type = "path", help = "the hosts to run on, in the launcher's own format" },
  launcher_args = { type = "list", of = { type = "string" }, default = {}, help = "more arguments for `mpiexec`" },
}

launcher.MISSING = "this build has no MPI; install mpich and libmpich-dev, and configure again"

-- Open MPI 4 and 5 refuse more ranks than cores unless they are told.
local defaults = { OMPI_MCA_rmaps_base_oversubscribe = "1", PRTE_MCA_rmaps_default_mapping_policy = ":oversubscribe" }

---@param entry Entry
---@param input table<string, any> more for the driver
---@param hosts? string[] as "name:processes", in place of a hostfile
---@return Launch
function launcher.prepare(entry, input, hosts)
  local config, start = entry.config, build.settings().mpiexec
  if config.mpiexec then
    start = tables.join(type(config.mpiexec) == "table" and config.mpiexec or { config.mpiexec }, { "-n" })
  end
  if not start[1] then
    return { unavailable = launcher.MISSING }
  elseif config.hostfile and not require("host").kind(config.hostfile) then
    return { unavailable = ("the hostfile %s is not there"):format(config.hostfile) }
  end
  local where = hosts and { "-host", table.concat(hosts, ",") }
    or config.hostfile and { "-machinefile", config.hostfile }
  local words = tables.join(
    { start[1] },
    where,
    config.launcher_args,
    { table.unpack(start, 2) },
    { tostring(entry.ranks) }
  )
  return { input = tables.merge(input, { launcher = words, variables = entry.env }), defaults = defaults }
end

return launcher
