-- The rows of rocSHMEM's driver.sh, and rows for the tests that it leaves out.
-- A row is { workgroups, threads, max_bytes }.
local M = 1048576
local one = { { 1, 1 } }
local cases = {}

local function add(group, names, shapes, ranks)
  for name in names:gmatch("%S+") do
    local rows = {}
    for index, shape in ipairs(shapes) do
      rows[index] = { workgroups = shape[1], threads = shape[2], max_bytes = shape[3] }
    end
    cases[#cases + 1] = {
      testcase = "comm.shmem." .. name,
      rows = rows,
      sweep = { ranks = ranks or { 2 } },
      labels = { "shmem-" .. group },
    }
  end
end

add(
  "rma",
  "put get putnbi getnbi",
  { { 1, 1, M }, { 1, 1024, 512 }, { 8, 1, M }, { 16, 128, 8 }, { 32, 256, 512 }, { 64, 1024, 8 } }
)
add("rma", "wgput wgget wgputnbi wggetnbi", { { 1, 64, M }, { 2, 64, M }, { 16, 64, 8 } })
add("rma", "waveput waveget waveputnbi wavegetnbi", { { 1, 64, M }, { 2, 64, M }, { 2, 128, M }, { 16, 128, 8 } })
add("rma", "teamctxput teamctxget teamctxputnbi teamctxgetnbi", { { 4, 128, 1024 }, { 16, 256, 1024 } })
add("rma", "g p", { { 1, 1, 128 }, { 1, 1024, 2 }, { 8, 1, 32 }, { 16, 128, 4 } })

add("amo", "amo_fetch amo_finc amo_inc amo_fadd amo_add", { { 1, 1 }, { 1, 1024 }, { 8, 1 }, { 32, 128 } })
add("amo", "amo_set amo_fcswap", { { 1, 1 }, { 8, 1 }, { 32, 1 } })
add("amo", "amo_fetchand amo_and amo_xor", one)

add("sigops", "putsignal putsignalnbi", { { 1, 1, M }, { 2, 32, M } })
add("sigops", "wgputsignal wgputsignalnbi", { { 2, 32, M } })
add("sigops", "waveputsignal waveputsignalnbi", { { 1, 32, M }, { 2, 64, M } })
add("sigops", "signalfetch", one)
add("sigops", "wgsignalfetch", { { 2, 32 } })
add("sigops", "wavesignalfetch", { { 1, 32 }, { 1, 64 } })

local several = { 2, 3, 4 }
add("coll", "barrierall teambarrier sync syncall", one, several)
add("coll", "alltoall", { { 1, 1, 512 } }, several)
add("coll", "teambroadcast teamreduction", { { 1, 1, 32768 } }, several)
add("coll", "fcollect", { { 1, 1, 512 }, { 1, 1, 32768 } }, several)

add("other", "init teamctxinfra", one)
add("other", "pingpong", { { 1, 1 }, { 8, 1 }, { 32, 1 } })

-- driver.sh has no row for these.
add("rma", "putnbimr randomaccess", { { 1, 1, 512 }, { 4, 64, 64 } })
add("rma", "shmemptr", { { 1, 1 }, { 4, 64 } })
add("amo", "amo_cswap", { { 1, 1 }, { 4, 8 } })
add("amo", "amo_swap amo_or amo_fetchor amo_fetchxor", { { 1, 1 }, { 8, 32 } })
add("coll", "collect alltoalls", { { 1, 1, 512 } }, several)
add("other", "pingall", { { 1, 1 }, { 8, 1 } })

return { name = "shmem", cases = cases }
