local benchmarks = require("generators.benchmarks")
local declare = require("generators.node.declare")
local fields = require("generators.fields")
local limits = require("generators.node.limits")
local tables = require("generators.tables")
local tools = require("generators.node.tools")

local amount, count, flag, seconds = declare.amount, declare.count, declare.flag, declare.seconds

---@param entry Entry
---@param place string
local function complete_stress(entry, place)
  local config, gpus = entry.config, entry.config.gpus
  local list = { type = "list", of = { type = "integer", min = 0 }, filled = true }
  config.dtype = config.use_doubles and "fp64" or not config.use_tensor_cores and "fp32" or config.dtype
  config.warmup_sec = config.warmup_sec or math.min(60, config.duration_sec / 5)
  entry.timeout = config.duration_sec + 1800
  if tostring(gpus):lower() ~= "all" then
    local ids = type(gpus) == "table" and gpus or fields.parse(list, tostring(gpus))
    entry.input = { device_ids = fields.check(list, ids, place .. ": config: gpus") }
    benchmarks.check_devices(entry.input, place .. ": config: gpus")
  end
  if config.use_gpu_burn then
    entry.needs.gpus = nil -- it needs only the tool, and NVML
  end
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
  metrics = declare.metrics({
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
  complete = complete_stress,
  prepare = function(entry)
    local launch = entry.config.use_gpu_burn and tools.needing("gpu_burn")(entry) or {}
    return tables.merge(
      launch,
      { input = tables.merge(entry.input, launch.input), defaults = { CUDA_DEVICE_ORDER = "PCI_BUS_ID" } }
    )
  end,
  limits = limits.stress,
}

---@type Testcase[]
return { stress }
