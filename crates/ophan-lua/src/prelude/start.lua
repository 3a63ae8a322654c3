-- Begins `shared`, from which each instance's globals are drawn, with copies of the libraries that scripts may have.
-- The rest of the prelude replaces what is not safe in them. Its own globals are Lua's real ones.
local host, shared = ...

for _, name in ipairs { "coroutine", "math", "string", "table", "utf8" } do
  shared[name] = {}
  for key, value in next, _G[name] do shared[name][key] = value end
end

for _, name in ipairs { "_VERSION", "assert", "error", "getmetatable", "ipairs", "rawequal", "rawget", "rawlen", "rawset",
  "select", "tonumber", "type" } do
  shared[name] = _G[name]
end

-- The threads in which callbacks run.
host.drivers = setmetatable({}, { __mode = "k" })
