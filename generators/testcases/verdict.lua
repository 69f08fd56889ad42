local declare = require("generators.node.declare")
local limits = require("generators.node.limits")

local verdict = {
  name = "acceptance.node.Verdict",
  help = "Accepts or rejects the node by the cases before it in its suite, which run in their order.",
  driver = "verdict",
  built_in = true,
  closes = true,
  needs = { machine = true },
  timeout = 120,
  config = {
    gpu_type = declare.gpu_type,
    unknown_gpu = limits.unknown_gpu,
    output_dir = { type = "path", help = "where its report goes; by default there is none" },
    format = {
      type = "choice",
      choices = { "json", "markdown" },
      aliases = { md = "markdown" },
      default = "json",
      help = "of the report",
    },
    not_asked = {
      type = "list",
      of = { type = "string" },
      default = {},
      help = "sections that the verdict lists as not run",
    },
  },
  metrics = declare.metrics({
    { "acceptance.verdict", "", "`ACCEPTED` or `REJECTED`" },
    { "acceptance.checks", "", "each with `entry`, `metric`, `part`, `value`, `unit`, `limit` and `outcome`" },
  }),
  prepare = function(_, context)
    return { input = { results_file = context.results_file, run = context.run.id } }
  end,
}

---@type Testcase[]
return { verdict }
