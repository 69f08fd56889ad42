-- Every operator in every type: tiny and odd shapes, which find bugs, and those of a language model.

-- The last shape of each list is too large to be worth a CPU's time.
local elements = { "1", "3x1021", "1024x4096", "16384x8192" }
local rows = { "1x1", "7x33", "5x4099", "4096x128", "1024x4096", "16384x8192" }
local shapes = {
  { "Matmul", { "1x1x1", "17x33x65", "1x4096x4096", "12x128x64x128", "1024x1024x1024", "8192x8192x8192" } },
  { "Add", elements },
  { "Mul", elements },
  { "Relu", elements },
  { "Gelu", elements },
  { "Silu", elements },
  { "SwiGLU", elements },
  { "Softmax", rows },
  { "CausalSoftmax", { "1x1", "3x7x33", "32x1x4099", "8x512x512", "32x2048x2048" } },
  { "LayerNorm", rows },
  { "RmsNorm", rows },
  { "Embedding", { "1x1x1", "33x101x7", "1024x8192x1024", "16384x32000x4096" } },
}

local cases = {}
for index, operator in ipairs(shapes) do
  cases[index] = {
    testcase = "operator.native." .. operator[1],
    config = { measured_iterations = 20 },
    sweep = { dtype = { "fp32", "fp16", "bf16" }, shape = operator[2] },
    exclude = { { platform = "cpu", shape = operator[2][#operator[2]] } },
  }
end
return { name = "operator", cases = cases }
