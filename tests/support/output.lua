-- busted's output: a line for each test, and a count in which a skip is no pass.
return function()
  local busted = require("busted")
  local handler = require("busted.outputHandlers.base")()
  local words = { success = "ok", pending = "SKIPPED", failure = "FAILED", error = "FAILED" }

  busted.subscribe({ "test", "end" }, function(element, _, status)
    io.stdout
      :write(("%-7s %s (%.1f s)\n"):format(words[status], handler.getFullName(element), element.duration))
      :flush()
    return nil, true
  end)

  busted.subscribe({ "suite", "end" }, function()
    for _, list in ipairs({ handler.failures, handler.errors }) do
      for _, item in ipairs(list) do
        print(("\n%s\n%s"):format(item.name, tostring(item.message)))
      end
    end
    local failed = handler.failuresCount + handler.errorsCount
    print(("\n%d passed, %d failed, %d skipped"):format(handler.successesCount, failed, handler.pendingsCount))
    return nil, true
  end)
  return handler
end
