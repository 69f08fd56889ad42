local benchmarks = require("generators.benchmarks")
local build = require("harness.build")
local fields = require("generators.fields")
local gpu_models = require("generators.gpu_models")
local limits = require("generators.node.limits")
local problem = require("generators.problem")
local tables = require("generators.tables")
local tools = require("generators.node.tools")

---@param default number?
---@param help string
---@return Field
local function amount(default, help)
  return { type = "number", min = 0, max = 1e9, default = default, help = help }
end

---@param default integer?
---@param help string
---@param least? integer
---@return Field
local function count(default, help, least)
  return { type = "integer", min = least or 1, max = 1000000000, default = default, help = help }
end

---@param default boolean
---@param help string
---@return Field
local function flag(default, help)
  return { type = "boolean", default = default, help = help }
end

---@param default number
---@param help string
---@return Field
local function seconds(default, help)
  return { type = "number", min = 0.001, max = 1e6, default = default, help = help }
end

---@param rows string[][] each a name, a unit and a line of help
---@return Metric[]
local function metrics(rows)
  local list = {}
  for index, row in ipairs(rows) do
    list[index] = { name = row[1], unit = row[2], help = row[3] }
  end
  return list
end

---@param complete fun(entry: Entry, place: string)
---@return fun(entry: Entry, place: string): Entry[]
local function completing(complete)
  return function(entry, place)
    complete(entry, place .. ": config")
    return { entry }
  end
end

---@param name string
---@return fun(entry: Entry): Launch
local function needing(name)
  return function(entry)
    local path, reason = tools.find(entry, name)
    return { unavailable = reason, input = { [name] = path } }
  end
end

local outlast_tool = completing(function(entry)
  entry.timeout = entry.config.timeout_sec + 60
end)

local gpu_type =
  { type = "choice", choices = gpu_models.types, default = "auto", help = "the model that every GPU has to be" }

---Fails a result whose GPUs are of several models, or not of the one that was stated.
---@param result Result
---@return Limits
local function health_limits(result)
  for _, fault in ipairs(gpu_models.mismatches(result.devices or {}, result.config.gpu_type)) do
    require("harness.entry.results").fail(result, require("harness.entry.results").codes.generic, fault)
  end
  return limits.health(result)
end

local health = {
  name = "hardware.health.Gpu",
  help = "Reads each NVIDIA GPU's state through NVML.",
  driver = "health",
  needs = { machine = true },
  timeout = 120,
  config = {
    gpu_type = gpu_type,
    unknown_gpu = limits.unknown_gpu,
    expected_num_gpus = count(nil, "how many there have to be"),
    temp_warning = amount(nil, "°C above which it warns; by default 75, or `temp_critical` if that is less"),
    temp_critical = amount(85, "°C above which it fails"),
    power_limit = amount(nil, "W that none may pass; by default 5% over the model's TDP"),
    phase = { type = "choice", choices = { "before", "after" }, help = "tells two readings around a load apart" },
  },
  metrics = metrics({
    { "hardware.health_gpus", "", "how many answer" },
    { "hardware.health_temperature", "C", "of the die" },
    { "hardware.health_power", "W", "its draw" },
    { "hardware.health_ecc_uncorrected", "", "since the driver was loaded; any fails" },
    { "hardware.health_ecc_corrected", "", "the same; any warns" },
    { "hardware.health_remapped_rows", "", "any warns" },
    { "hardware.health_remap_trouble", "", "1 if a remapping is pending or has failed, which fails" },
    { "hardware.health_throttling", "", "slowdowns by heat or by the power brake; any fails" },
    { "hardware.health_pcie_width", "lanes", "fails below 16, or for an unknown model below its maximum" },
    { "hardware.health_pcie_generation", "", "fails below what card and slot allow, unless the GPU is idle" },
  }),
  split = completing(function(entry, place)
    local config = entry.config
    config.temp_warning = config.temp_warning or math.min(75, config.temp_critical)
    if config.temp_warning > config.temp_critical then
      problem.raise(
        place .. ": temp_warning",
        "%s is above temp_critical, %s",
        config.temp_warning,
        config.temp_critical
      )
    end
  end),
  limits = health_limits,
}

local nvlink = {
  name = "hardware.nvlink.Links",
  help = "Reads each GPU's NVLinks through NVML.",
  driver = "nvlink",
  needs = {},
  timeout = 120,
  config = {
    unknown_gpu = limits.unknown_gpu,
    expected_links_per_gpu = count(nil, "the least that are up; by default the model's", 0),
    expected_link_speed_gbps = amount(nil, "the least GB/s of a link, one way; by default the model's"),
    require_zero_errors = flag(true, "an error fails; otherwise it warns"),
  },
  metrics = metrics({
    { "hardware.nvlink_active", "links", "of each GPU" },
    { "hardware.nvlink_speed", "GB/s", "of each link that is up" },
    { "hardware.nvlink_errors", "", "of each link that is up" },
  }),
  limits = limits.nvlink,
}

---@param entry Entry
---@param place string
local function complete_stress(entry, place)
  local config, gpus = entry.config, entry.config.gpus
  local list = { type = "list", of = { type = "integer", min = 0 }, filled = true }
  entry.input = { dtype = config.use_doubles and "fp64" or not config.use_tensor_cores and "fp32" or config.dtype }
  if tostring(gpus):lower() ~= "all" then
    local ids = type(gpus) == "table" and gpus or fields.parse(list, tostring(gpus))
    entry.input.device_ids = fields.check(list, ids, place .. ": gpus")
    benchmarks.check_devices(entry.input, place .. ": gpus")
  end
  if config.use_gpu_burn then
    entry.needs.gpus = nil -- it needs only the tool, and NVML
  end
  config.dtype, entry.timeout = entry.input.dtype, config.duration_sec + 1800
end

local stress = {
  name = "hardware.stress.Gemm",
  help = "Loads all GPUs at once with matrix products, compares the results throughout, and watches the sensors.",
  driver = "stress",
  needs = { device = true, machine = true },
  timeout = 3600,
  config = {
    unknown_gpu = limits.unknown_gpu,
    install_dir = tools.install_dir,
    duration_sec = seconds(300, "of the load"),
    production_duration_sec = amount(nil, "a shorter load gets a warning"),
    use_gpu_burn = flag(false, "gpu-burn is the load"),
    use_doubles = flag(false, "fp64 in place of `dtype`"),
    use_tensor_cores = flag(true, "if false, fp32 in place of `dtype`"),
    memory_pct = {
      type = "number",
      min = 0,
      max = 99,
      default = 90,
      help = "of each device's free memory, filled with results",
    },
    gpus = { type = "any", default = "all", help = "`all`, or their numbers" },
    dtype = {
      type = "choice",
      choices = benchmarks.gemm_dtypes,
      aliases = benchmarks.dtype_aliases,
      default = "bf16",
      help = "the CPU computes fp16 and bf16 in fp32",
    },
    matrix_size = { type = "size", min = 1, default = 8192, help = "rows and columns" },
    telemetry_interval_sec = seconds(1, "between samples"),
    warmup_sec = amount(
      nil,
      "the steady state starts after it; by default 60, or a fifth of the load if that is less"
    ),
    min_steady_samples = count(10, "fewer fail"),
    max_temp_c = amount(85, "in the steady state"),
    max_temp_delta_c = amount(25, "of a GPU's mean above the coolest one's"),
    min_power_watts = amount(nil, "for each GPU's mean; by default half the model's TDP"),
    max_tflops_jitter_pct = amount(10, "a sample's largest deviation from its GPU's mean"),
    require_tflops_jitter = flag(true, "more jitter fails; otherwise it warns"),
  },
  metrics = metrics({
    { "hardware.stress_tflops", "TFLOPS", "the steady state's mean, with all telemetry as a series" },
    { "hardware.stress_jitter", "%", "of that" },
    { "hardware.stress_steady_samples", "", "in which a product ended" },
    { "hardware.stress_temperature", "C", "the highest" },
    { "hardware.stress_temperature_delta", "C", "above the coolest GPU" },
    { "hardware.stress_power", "W", "the mean" },
    { "hardware.stress_throttling", "", "slowdowns by heat or by the power brake; any fails" },
    { "hardware.stress_xids", "", "any fails but 13, 31, 43 and 45, which warn" },
    { "hardware.stress_memory", "GB", "that holds results" },
    { "hardware.stress_duration", "s", "of the load" },
    { "hardware.stress_telemetry_time", "%", "of that, spent sampling on a thread of its own" },
  }),
  split = completing(function(entry, place)
    entry.config.warmup_sec = entry.config.warmup_sec or math.min(60, entry.config.duration_sec / 5)
    complete_stress(entry, place)
  end),
  prepare = function(entry)
    local launch = entry.config.use_gpu_burn and needing("gpu_burn")(entry) or {}
    return tables.merge(
      launch,
      { input = tables.merge(entry.input, launch.input), defaults = { CUDA_DEVICE_ORDER = "PCI_BUS_ID" } }
    )
  end,
  limits = limits.stress,
}

local dcgm = {
  name = "hardware.dcgm.Diag",
  help = "Runs `dcgmi diag` of DCGM 3 or 4, and judges each of its tests on each GPU.",
  driver = "dcgm",
  needs = { machine = true },
  timeout = 3660,
  config = {
    install_dir = tools.install_dir,
    diag_level = { type = "integer", min = 1, max = 4, default = 1, help = "DCGM's run level" },
    timeout_sec = seconds(3600, "after which the tool is ended"),
    expected_num_gpus = count(nil, "how many it has to test"),
    json_output = flag(true, "the result keeps DCGM's own JSON"),
    require_subtests = flag(
      true,
      "a main test of the level that is skipped or missing fails; otherwise a skip warns"
    ),
  },
  metrics = metrics({
    { "hardware.dcgm_passed", "", "results that passed" },
    { "hardware.dcgm_gpus", "", "that DCGM names" },
    { "hardware.dcgm_output", "", "with `json_output`" },
  }),
  split = outlast_tool,
  prepare = needing("dcgmi"),
  limits = limits.dcgm,
}

local nvbandwidth = {
  name = "hardware.nvbandwidth.Copy",
  help = "Runs NVIDIA's nvbandwidth on copies to, from and between the GPUs.",
  driver = "nvbandwidth",
  needs = { machine = true },
  timeout = 960,
  config = {
    install_dir = tools.install_dir,
    nvbandwidth_buffer_mb = count(512, "MiB of a copy"),
    nvbandwidth_samples = count(3, "of each copy"),
    timeout_sec = seconds(900, "after which the tool is ended"),
  },
  metrics = metrics({
    { "hardware.nvbandwidth_h2d", "GB/s", "to each GPU" },
    { "hardware.nvbandwidth_d2h", "GB/s", "from each GPU" },
    { "hardware.nvbandwidth_p2p", "GB/s", "between each two that have peer access" },
  }),
  split = outlast_tool,
  prepare = needing("nvbandwidth"),
}

---@param entry Entry
---@param place string
local function complete_training(entry, place)
  local config = entry.config
  local named = config.model:lower():match("^synthetic_?([%d.]*)b?$")
  local size = tonumber(named)
  if not named or named ~= "" and not size then
    problem.raise(place .. ": model", "expected synthetic, or a size as in synthetic_1.5b, found %q", config.model)
  elseif size and config.synthetic_params_b and size ~= config.synthetic_params_b then
    problem.raise(
      place .. ": model",
      "%s contradicts synthetic_params_b, %s",
      config.model,
      config.synthetic_params_b
    )
  elseif config.mode == "single" and config.require_distributed then
    problem.raise(place .. ": mode", "single contradicts require_distributed")
  end
  config.synthetic_params_b, entry.timeout = config.synthetic_params_b or size or 1.5, config.timeout_sec + 60
end

local training = {
  name = "train.torch.Ddp",
  help = "Trains a synthetic transformer with PyTorch: the loss has to fall, and the ranks' weights to agree.",
  driver = "train",
  needs = { device = true, machine = true },
  one_driver = true,
  timeout = 3660,
  config = {
    install_dir = tools.install_dir,
    model = { type = "string", default = "synthetic", help = "`synthetic`, or with a size as in `synthetic_1.5b`" },
    synthetic_params_b = { type = "number", min = 1e-6, max = 1000, help = "billions of parameters; by default 1.5" },
    batch_size = count(8, "sequences for each rank"),
    seq_length = count(2048, "tokens in each"),
    num_steps = count(50, "timed steps", 2),
    warmup_steps = count(5, "steps before them", 0),
    dtype = {
      type = "choice",
      choices = { "bf16", "fp16", "fp32" },
      aliases = benchmarks.dtype_aliases,
      default = "bf16",
      help = "of the arithmetic; the weights are fp32",
    },
    mode = {
      type = "choice",
      choices = { "ddp", "single" },
      default = "ddp",
      help = "a rank on each GPU, or on the CPU two; or one in all",
    },
    min_tokens_per_sec = amount(nil, "for each GPU"),
    max_step_jitter_pct = amount(nil, "a step's largest deviation from the mean"),
    max_peak_memory_gb = amount(nil, "GiB on each GPU"),
    require_distributed = flag(false, "fewer than two ranks fail"),
    timeout_sec = seconds(3600, "after which the job is ended"),
  },
  metrics = metrics({
    { "train.tokens_per_second", "tokens/s", "of each rank, by its mean step" },
    { "train.step_jitter", "%", "of each rank" },
    { "train.peak_memory", "GiB", "that PyTorch allocated on each GPU" },
    { "train.final_loss", "", "of the first rank" },
    { "train.parameters", "", "of the model" },
    { "train.ranks", "", "that took part" },
  }),
  split = completing(complete_training),
  prepare = function(entry, context)
    local launch, ranks = needing("torchrun")(entry), entry.platform.device and #context.devices.names or 2
    launch.input.payload, launch.input.processes = build.share .. "/ddp.py", entry.config.mode == "ddp" and ranks or 1
    return launch
  end,
  limits = limits.training,
}

local verdict = {
  name = "acceptance.node.Verdict",
  help = "Accepts or rejects the node by the cases before it in its suite, which run in their order.",
  driver = "verdict",
  built_in = true,
  closes = true,
  needs = { machine = true },
  timeout = 120,
  config = {
    gpu_type = gpu_type,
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
  metrics = metrics({
    { "acceptance.verdict", "", "`ACCEPTED` or `REJECTED`" },
    { "acceptance.checks", "", "each with `entry`, `metric`, `part`, `value`, `unit`, `limit` and `outcome`" },
  }),
  prepare = function(_, context)
    return { input = { results_file = context.results_file, run = context.run.id } }
  end,
}

---@type Testcase[]
return { health, nvlink, stress, dcgm, nvbandwidth, training, verdict }
