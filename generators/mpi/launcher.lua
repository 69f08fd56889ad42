-- How the ranks of an entry are started, with the MPI that the build found, or with Slurm's srun.
local build = require("harness.build")
local tables = require("generators.tables")

---@class Entry
---@field nodes? integer under `run --slurm`, the nodes that its ranks are spread over

local launcher = {}

---@type table<string, Field>
launcher.keys = {
  mpiexec = { type = "program", help = "the launcher, in place of the one that the build found" },
  hostfile = { type = "path", help = "the hosts to run on, in the launcher's own format" },
  launcher_args = { type = "list", of = { type = "string" }, default = {}, help = "more arguments for the launcher" },
}

launcher.MISSING = "this build has no MPI; install mpich and libmpich-dev, and configure again"

-- Open MPI 4 and 5 refuse more ranks than cores unless they are told.
local defaults = { OMPI_MCA_rmaps_base_oversubscribe = "1", PRTE_MCA_rmaps_default_mapping_policy = ":oversubscribe" }

---@param entry Entry
---@return string[]? names of the hosts that it asks for, each once
function launcher.hosts(entry)
  local names = {}
  for _, host in ipairs(entry.ranks and entry.input and entry.input.hosts or {}) do
    names[host:match("^(.*):")] = true
  end
  return next(names) and tables.keys(names) or nil
end

---A step of the job that runs the entry, so that it cannot outlive that job.
---@param entry Entry
---@param hosts? string[]
---@return string[]
local function srun_words(entry, hosts)
  local places = {}
  for _, host in ipairs(hosts or {}) do
    local name, processes = host:match("^(.*):(%d+)$")
    places[#places + 1] = name:rep(tonumber(processes) --[[@as integer]], ",")
  end
  return tables.join(
    -- Without --mpi, most clusters give each rank a world of its own.
    { "srun", "--mpi=" .. (os.getenv("SLURM_MPI_TYPE") or "pmi2"), "--export=ALL", "--quiet", "--kill-on-bad-exit" },
    { "--overlap", "--overcommit", "--cpu-bind=none", "--ntasks=" .. entry.ranks },
    hosts and { "--distribution=arbitrary", "--nodelist=" .. table.concat(places, ",") }
      or { "--nodes=" .. entry.nodes },
    entry.config.launcher_args
  )
end

---@param entry Entry
---@param hosts? string[]
---@return string[]? words, string? reason why there are none
local function mpiexec_words(entry, hosts)
  local config, start = entry.config, build.settings().mpiexec
  if config.mpiexec then
    start = tables.join(type(config.mpiexec) == "table" and config.mpiexec or { config.mpiexec }, { "-n" })
  elseif not start[1] then
    return nil, launcher.MISSING
  elseif not require("harness.paths").which(start[1]) then
    return nil, ("the MPI launcher %s, which this build was made for, is not on this machine"):format(start[1])
  end
  if config.hostfile and not require("host").kind(config.hostfile) then
    return nil, ("the hostfile %s is not there"):format(config.hostfile)
  end
  local where = hosts and { "-host", table.concat(hosts, ",") }
    or config.hostfile and { "-machinefile", config.hostfile }
  return tables.join({ start[1] }, where, config.launcher_args, { table.unpack(start, 2) }, { tostring(entry.ranks) })
end

---@param entry Entry
---@param input table<string, any> more for the driver
---@return Launch
function launcher.prepare(entry, input)
  local hosts = entry.input and entry.input.hosts -- as "name:processes", in place of a hostfile
  local words, reason
  if entry.nodes and not entry.config.mpiexec then
    words = srun_words(entry, hosts)
  else
    words, reason = mpiexec_words(entry, hosts)
  end
  return words and { input = tables.merge(input, { launcher = words, variables = entry.env }), defaults = defaults }
    or { unavailable = reason }
end

return launcher
