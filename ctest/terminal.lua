-- The summary that closes a run, and `shakedown report`.
local results = require("harness.entry.results")
local tables = require("generators.tables")

local terminal = {}

local MOST_REASONS, MOST_ENTRIES, MOST_MEASURED, MOST_BLOCKERS = 15, 3, 12, 10

---@type table<Status, string>
terminal.words = { passed = "passed", failed = "failed", waived = "waived", not_run = "not run", xfail = "xfail" }

---A program's output may not move the cursor or clear the screen.
---@param text string
---@return string
function terminal.safe(text)
  return (text:gsub("[\0-\8\11-\31\127]", "?"):gsub("\194[\128-\159]", "?"))
end

---@param rows string[][]
---@param right_from? integer the first column that is aligned to the right
---@return string[] lines
function terminal.columns(rows, right_from)
  local widths, lines = {}, {}
  for _, row in ipairs(rows) do
    for column, cell in ipairs(row) do
      widths[column] = math.max(widths[column] or 0, utf8.len(cell) or #cell)
    end
  end
  for index, row in ipairs(rows) do
    local cells = {}
    for column, cell in ipairs(row) do
      local padding = (" "):rep(widths[column] - (utf8.len(cell) or #cell))
      cells[column] = column >= (right_from or math.huge) and padding .. cell or cell .. padding
    end
    lines[index] = table.concat(cells, "  "):match("^.*%S") or ""
  end
  return lines
end

---@param list Result[]
---@return string[]
local function count_table(list)
  local by_testcase, rows = {}, { { "Testcase" } }
  for _, result in ipairs(list) do
    local counts = by_testcase[result.testcase] or {}
    by_testcase[result.testcase], counts[result.status] = counts, (counts[result.status] or 0) + 1
  end
  for column, status in ipairs(results.statuses) do
    rows[1][column + 1] = terminal.words[status]
  end
  for testcase, counts in tables.sorted(by_testcase) do
    local row = { testcase }
    for column, status in ipairs(results.statuses) do
      row[column + 1] = tostring(counts[status] or "-")
    end
    rows[#rows + 1] = row
  end
  return list[1] and terminal.columns(rows, 2) or {}
end

---@param result Result
---@param verbose boolean?
---@return string[]
local function blocker_lines(result, verbose)
  local lines = {}
  for _, metric in ipairs(result.metrics) do
    for rank, blocker in ipairs(metric.name:match("%.blockers$") and metric.value or {}) do
      lines[1] = "  What blocks the most samples:"
      lines[#lines + 1] = (verbose or rank <= MOST_BLOCKERS) and ("  %5d  %s"):format(#blocker.samples, blocker.cause)
        or nil
    end
  end
  return lines
end

---@param result Result
---@param verbose boolean?
---@return string[]
local function metric_lines(result, verbose)
  local rows = {}
  for _, metric in ipairs(result.metrics) do
    local value = metric.value
    if type(value) ~= "table" then
      local shown = math.type(value) == "float" and ("%.5g"):format(value) or tostring(value)
      rows[#rows + 1] = { "  " .. metric.name, ("%s %s"):format(shown, metric.unit or "") }
    end
  end
  return tables.join({ result.entry }, terminal.columns(rows), blocker_lines(result, verbose))
end

---Summaries always show their figures, and other entries when they are few.
---@param list Result[]
---@param verbose boolean?
---@return string[]
local function measurements(list, verbose)
  local summaries, others, lines = {}, {}, {}
  for _, result in ipairs(list) do
    if result.metrics[1] then
      table.insert(result.summary and summaries or others, result)
    end
  end
  local few = #others <= MOST_MEASURED and not (summaries[1] and summaries[1].digest)
  for _, result in ipairs(tables.join((verbose or few) and others or {}, summaries)) do
    local more = result.digest or metric_lines(result, verbose)
    table.move(more, 1, #more, #lines + 1, lines)
  end
  return lines
end

---@param list Result[]
---@param status Status
---@return { reason: string, [integer]: Result }[] groups the largest first
local function group_by_reason(list, status)
  local groups, by_reason = {}, {}
  for _, result in ipairs(list) do
    if result.status == status then
      local reason = tostring(result.error_msg):match("[^\n]*")
      if not by_reason[reason] then
        by_reason[reason] = { reason = reason }
        groups[#groups + 1] = by_reason[reason]
      end
      table.insert(by_reason[reason], result)
    end
  end
  table.sort(groups, function(a, b)
    return #a > #b or #a == #b and a.reason < b.reason
  end)
  return groups
end

---@param list Result[]
---@param status Status
---@param verbose boolean?
---@return string[]
local function reasons(list, status, verbose)
  local groups = group_by_reason(list, status)
  local lines = { groups[1] and terminal.words[status]:gsub("^.", string.upper) .. ":" }
  for number, group in ipairs(groups) do
    if number > MOST_REASONS and not verbose then
      lines[#lines + 1] = ("  and %d more reasons; `shakedown report --verbose` lists all"):format(
        #groups - MOST_REASONS
      )
      break
    end
    lines[#lines + 1] = ("  %d × %s"):format(#group, group.reason)
    local shown = verbose and #group or math.min(#group, MOST_ENTRIES)
    for index = 1, shown do
      lines[#lines + 1] = "      " .. group[index].entry
    end
    lines[#lines + 1] = shown < #group and ("      and %d more"):format(#group - shown) or nil
    lines[#lines + 1] = status == "failed" and group[1].reproduce and "      $ " .. group[1].reproduce or nil
  end
  return lines
end

---Those of a summary's entries are for it to tell.
---@param list Result[]
---@return string[]
local function warning_lines(list)
  local lines = {}
  for _, result in ipairs(list) do
    for _, warning in ipairs(not result.feeds and not result.digest and result.warnings or {}) do
      lines[#lines + 1] = ("Warning: %s: %s"):format(result.entry, warning)
    end
  end
  return lines
end

---@param tally Tally
---@return string[]
local function waiver_lines(tally)
  local lines = {}
  for _, use in ipairs(tally.stale) do
    lines[#lines + 1] = ("Stale waiver, all of its entries passed: %s (%s)"):format(use.source, use.entry)
  end
  for _, use in ipairs(tally.expired) do
    lines[#lines + 1] = ("Waiver expired on %s: %s (%s)"):format(use.expired, use.source, use.entry)
  end
  return lines
end

---@param tally Tally
---@param where string the folders that hold the results
---@return string[]
local function closing(tally, where)
  local counts = {}
  for index, status in ipairs(results.statuses) do
    counts[index] = ("%d %s"):format(tally.counts[status], terminal.words[status])
  end
  local passed = tally.counts.failed > 0 and "PASSED, by the summary of the entries that failed" or "PASSED"
  return {
    ("Results%s: %s"):format(tally.runs > 1 and (" of %d runs"):format(tally.runs) or "", where),
    table.concat(counts, ", "),
    tally.objections[1] and "NOT PASSED: " .. table.concat(tally.objections, "; ") or passed,
  }
end

---@param tally Tally
---@param where string
---@param verbose? boolean leave nothing out
---@return integer status the command's exit status
function terminal.print(tally, where, verbose)
  local list = tally.results
  local sections = { count_table(list) }
  for _, status in ipairs({ "xfail", "waived", "not_run", "failed" }) do
    sections[#sections + 1] = reasons(list, status, verbose)
  end
  for _, lines in
    ipairs(
      tables.join(
        sections,
        { measurements(list, verbose), warning_lines(list), waiver_lines(tally), closing(tally, where) }
      )
    )
  do
    if lines[1] then
      io.stdout:write("\n", terminal.safe(table.concat(lines, "\n")), "\n")
    end
  end
  return tally.objections[1] and 1 or 0
end

return terminal
