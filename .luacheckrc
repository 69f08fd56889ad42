std = "lua54"
max_line_length = 120
files["tests"] = { std = "+busted" }
files["harness/host/host.d.lua"] = { unused_args = false }
