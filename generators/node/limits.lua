-- The limits that a node's testcases take from their config, and from the model of GPU where the config is silent.
-- docs/acceptance.md gives the reasons for the defaults.
local gpu_models = require("generators.gpu_models")

local limits = {}

---@type Field
limits.unknown_gpu = {
  type = "choice",
  choices = { "reject", "warn" },
  default = "reject",
  help = "what a limit does that should come from the model of GPU, if that is not known",
}

local POWER_ALLOWANCE, LEAST_LOAD, SIBLING_PCT = 1.05, 0.5, 10
local NVLINK_GOAL, NVLINK_FLOOR, PCIE_BUS_FLOOR = 0.4, 0.3, 2

---@param model GpuModel?
---@param asked number?
---@param most fun(model: GpuModel): number? what the model can do at best
---@param unit string
---@return string? note
local function beyond(model, asked, most, unit)
  local best = model and most(model)
  return model
      and best
      and asked
      and asked > best
      and ("%s cannot meet this: it has %g %s"):format(model.name, best, unit)
    or nil
end

---@param result Result
---@param key string of its `devices`
---@return number? largest
local function best_of(result, key)
  local largest
  for _, device in ipairs(result.devices) do
    largest = device[key] and math.max(device[key], largest or 0) or largest
  end
  return largest
end

---@param result Result
---@return Limits
function limits.health(result)
  local config, model = result.config, gpu_models.of(result)
  result.devices = result.devices or {}
  local watts = model and model.watts or best_of(result, "watts")
  local power = config.power_limit or watts and watts * POWER_ALLOWANCE
  local generation, width = best_of(result, "pcie_generation"), model and 16 or best_of(result, "pcie_width")
  local lenient = not model and config.unknown_gpu == "warn" or nil
  return {
    ["hardware.health_gpus"] = { min = config.expected_num_gpus or 1, max = config.expected_num_gpus },
    ["hardware.health_temperature"] = { max = config.temp_critical, warn_max = config.temp_warning },
    ["hardware.health_power"] = { max = power, unknown = not power and config.unknown_gpu or nil },
    ["hardware.health_ecc_uncorrected"] = { max = 0, optional = lenient },
    ["hardware.health_ecc_corrected"] = { warn_max = 0 },
    ["hardware.health_remapped_rows"] = { warn_max = 0 },
    ["hardware.health_remap_trouble"] = { max = 0, optional = lenient },
    ["hardware.health_throttling"] = { max = 0 },
    ["hardware.health_pcie_width"] = { min = width, unknown = not width and config.unknown_gpu or nil },
    ["hardware.health_pcie_generation"] = {
      min = generation or model and model.pcie_generation,
      warn_min = model and model.pcie_generation,
    },
  }
end

---@param result Result
---@return Limits
function limits.nvlink(result)
  local config, model = result.config, gpu_models.of(result)
  local links, speed = config.expected_links_per_gpu, config.expected_link_speed_gbps
  local alone = not links and #result.devices == 1 -- a virtual machine with one card has no links up
  local active = {
    [alone and "warn_min" or "min"] = links or model and model.links,
    unknown = not links and not model and config.unknown_gpu or nil,
    note = beyond(model, links, function(known)
      return known.nvlink and known.links
    end, "links"),
  }
  local any = false
  for _, metric in ipairs(result.metrics) do
    any = any or metric.name == "hardware.nvlink_speed"
  end
  return {
    ["hardware.nvlink_active"] = active,
    ["hardware.nvlink_errors"] = any and { [config.require_zero_errors and "max" or "warn_max"] = 0 } or nil,
    ["hardware.nvlink_speed"] = any and {
      min = speed or model and (model.link_speed or 25),
      unknown = not speed and not model and config.unknown_gpu or nil,
      note = beyond(model, speed, function(known)
        return known.link_speed and known.link_speed * 1.0625 -- what NVML reports, with the coding's overhead
      end, "GB/s a link"),
    } or nil,
  }
end

---@param result Result
---@return Limits
function limits.stress(result)
  local config, model = result.config, gpu_models.of(result)
  local all = {
    ["hardware.stress_steady_samples"] = { min = config.min_steady_samples },
    ["hardware.stress_tflops"] = { outlier_pct = SIBLING_PCT },
    ["hardware.stress_jitter"] = {
      [config.require_tflops_jitter and "max" or "warn_max"] = config.max_tflops_jitter_pct,
    },
    ["hardware.stress_duration"] = config.production_duration_sec
      and { warn_min = config.production_duration_sec, note = "too short to count as a production acceptance" },
  }
  if result.platform ~= "cpu" or config.use_gpu_burn then
    local note = "it is read through NVML"
    all["hardware.stress_temperature"] = { max = config.max_temp_c }
    all["hardware.stress_temperature_delta"] = { max = config.max_temp_delta_c, note = "above the coolest GPU" }
    all["hardware.stress_throttling"] = { max = 0 }
    all["hardware.stress_xids"] = { max = 0, note = not result.environment.nvidia_driver and note or nil }
    all["hardware.stress_power"] = {
      min = config.min_power_watts or model and model.watts * LEAST_LOAD,
      unknown = not config.min_power_watts and not model and config.unknown_gpu or nil,
      note = beyond(model, config.min_power_watts, function(known)
        return known.watts
      end, "W at most"),
    }
  end
  return all
end

---@param result Result
---@param model GpuModel?
---@return Limit
local function model_floor(result, model)
  if not model or not model.nvlink then
    return { min = model and PCIE_BUS_FLOOR, unknown = not model and result.config.unknown_gpu or nil }
  end
  local reaches_goal = result.testcase:match("AllReduce$") and model.nvlink >= 900 and #result.devices >= 8
  return {
    min = model.nvlink * (reaches_goal and NVLINK_GOAL or NVLINK_FLOOR),
    warn_min = not reaches_goal and model.nvlink * NVLINK_GOAL or nil,
  }
end

---@param result Result
---@return Limits
function limits.collective(result)
  local config, model = result.config, gpu_models.of(result)
  local note = beyond(model, config.min_bandwidth_gbps, function(known)
    return known.nvlink and known.nvlink * 0.6 -- one way, and what reducing in the switch adds
  end, "GB/s at most")
  return {
    ["comm.bandwidth"] = config.min_bandwidth_gbps and { min = config.min_bandwidth_gbps, note = note }
      or config.model_floor and model_floor(result, model)
      or nil,
    ["comm.deviation"] = config.max_stddev_pct and { max = config.max_stddev_pct },
  }
end

---@param result Result
---@return Limits
function limits.dcgm(result)
  local count = result.config.expected_num_gpus
  return { ["hardware.dcgm_gpus"] = count and { min = count, max = count } }
end

---@param result Result
---@return Limits
function limits.training(result)
  local config = result.config
  return {
    ["train.ranks"] = config.require_distributed and { min = 2, note = "require_distributed is set" } or nil,
    ["train.tokens_per_second"] = config.min_tokens_per_sec and { min = config.min_tokens_per_sec },
    ["train.step_jitter"] = config.max_step_jitter_pct and { max = config.max_step_jitter_pct },
    ["train.peak_memory"] = result.platform ~= "cpu" and config.max_peak_memory_gb and {
      max = config.max_peak_memory_gb,
    } or nil,
  }
end

local USUAL_LATENCY, LEAST_SHARE_OF_RATE = 10, 70

---@param result Result
---@return Limits
function limits.rdma(result)
  local config, test = result.config, result.testcase:match("%w+$")
  if test == "Ports" then
    return {
      ["comm.rdma_port_rate"] = {
        min = config.min_port_rate_gbps,
        outlier_pct = not config.min_port_rate_gbps and 1 or nil,
      },
    }
  elseif test == "Ping" then
    return { ["comm.rdma_ping_loss"] = { max = 0 } }
  elseif test == "Counters" then
    local congestion = { warn_max = 0, optional = true }
    return {
      ["comm.rdma_errors"] = { max = 0 },
      ["comm.rdma_ecn"] = congestion,
      ["comm.rdma_pfc_pauses"] = congestion,
    }
  elseif test:match("Bandwidth") then
    return config.min_bandwidth_gbps and { ["comm.rdma_bandwidth"] = { min = config.min_bandwidth_gbps } }
      or {
        ["comm.rdma_bandwidth_of_rate"] = {
          min = LEAST_SHARE_OF_RATE,
          note = "it needs ibstat, or set min_bandwidth_gbps",
        },
      }
  end
  local own = config[("max_%s_latency_us"):format(test:match("^%u%l+"):lower())]
  local most = math.min(own or config.max_latency_us or USUAL_LATENCY, config.max_latency_us or math.huge)
  return {
    ["comm.rdma_latency"] = { max = most, optional = config.role == "server" and test == "ReadLatency" or nil },
  }
end

return limits
