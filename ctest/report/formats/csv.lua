-- `report --csv`: a row for each entry, and a column for each param and metric.
local escape = require("ctest.report.escape")
local tables = require("generators.tables")

local fixed =
  { "entry", "testcase", "suite", "status", "error_msg", "duration", "platform", "hostname", "folder", "time" }

---@param result Result
---@return table<string, any> params, table<string, any> metrics both by their columns' names
local function cells_of(result)
  local params, metrics = {}, {}
  for key, value in pairs(result.params) do
    params["param:" .. key] = value
  end
  for _, metric in ipairs(result.metrics) do
    if type(metric.value) ~= "table" then
      metrics[("metric:%s%s"):format(metric.name, (metric.unit or "") ~= "" and " (" .. metric.unit .. ")" or "")] =
        metric.value
    end
  end
  return params, metrics
end

---@param report Report
---@param write Write
return function(report, write)
  local all_params, all_metrics = {}, {}
  for _, result in ipairs(report.tally.results) do
    local params, metrics = cells_of(result)
    for name in pairs(params) do
      all_params[name] = true
    end
    for name in pairs(metrics) do
      all_metrics[name] = true
    end
  end

  local columns, cells = tables.join(fixed, tables.keys(all_params), tables.keys(all_metrics)), {}
  for index, name in ipairs(columns) do
    cells[index] = escape.csv(name)
  end
  write(table.concat(cells, ","), "\r\n")
  for _, result in ipairs(report.tally.results) do
    local own = tables.merge({ hostname = result.environment.hostname }, cells_of(result))
    for index, name in ipairs(columns) do
      cells[index] = escape.csv(own[name] == nil and result[name] or own[name])
    end
    write(table.concat(cells, ","), "\r\n")
  end
end
