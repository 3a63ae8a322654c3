-- Gives the results of many calls of the standard library, a line each.
local results = {}

local function try(action, ...)
  local outcome = table.pack(pcall(action, ...))
  for index = 1, outcome.n do outcome[index] = string.format("%q", outcome[index]) end
  results[#results + 1] = outcome[1] == "true" and table.concat(outcome, " ") or "refused"
end

local subjects = { "", "hello world", "  key = [a(b)c] 42; x=-7.5 ", "aaa^$]" }
local patterns = { "", "o", "^h", "d$", "%w+", "%s*", "(%w+)%s*=%s*(%S+)", "()a()", "%b()", "%f[%w]%w", "(a)%1", "[^%s=]+",
  "[a-e]?.", ".-l", "[]^]", "[%]-]", "%-?%d+%.?%d*", "^%s*(.-)%s*$", "a^$", "((l)(l))", "%U%p", "(", "a)", "%", "[a", "%2" }
for _, subject in ipairs(subjects) do
  for _, pattern in ipairs(patterns) do
    try(string.find, subject, pattern)
    try(string.find, subject, pattern, 2, true)
    try(string.match, subject, pattern, -5)
    try(string.gsub, subject, pattern, "<%0%%%1>")
    try(string.gsub, subject, pattern, { o = 0, a = false }, 2)
    try(function()
      local found = {}
      for first, second in subject:gmatch(pattern) do found[#found + 1] = first .. "/" .. tostring(second) end
      return table.concat(found, ",")
    end)
  end
end
try(string.find, "abc", "", 5)
try(string.gsub, 1231, 1, string.len)
try(string.gsub, "abc", "b", "%2")
try(string.gsub, "abc", "b", "%x")
try(string.rep, "ab", 3, "-")

for _, position in ipairs { 0, 1, 3, 4, 5 } do
  for _, change in ipairs { table.insert, table.remove } do
    try(function()
      local list = { 1, 2, 3 }
      local removed = change(list, position, change == table.insert and 9 or nil)
      return removed, table.concat(list), table.unpack(list, 2)
    end)
  end
end
try(table.remove, {})
try(table.insert, nil, 1)
try(function()
  local numbers = {}
  for index = 1, 37 do numbers[index] = index * 23 % 41 end
  table.sort(numbers, function(a, b) return a > b end)
  return table.concat(numbers, " ")
end)

try(function()
  local counter = coroutine.wrap(function(start) return coroutine.yield(start + 1, coroutine.isyieldable()) end)
  local first, is_yieldable = counter(1)
  return first, is_yieldable, counter("back"), coroutine.isyieldable(), select(2, coroutine.running())
end)
try(xpcall, error, function(problem) return problem.code end, { code = 7 })
try(function() return coroutine.resume(coroutine.create(error), "plain", 0) end)
try(load("return x + ...", "sum", "t", { x = 1 }), 2)
try(math.random, 3, 3)
try(math.random, 2, 1)

return table.concat(results, "\n")
