-- Twin of scheduler.as. Closures stand for delegates.
local size = 7000
local population = 300
local seed = 48271

local function random(bound)
  seed = seed * 16807 % 2147483647
  return seed % bound
end

local function linear(t) return t end
local function quadInOut(t) return t < 0.5 and 2 * t * t or 1 - 2 * (1 - t) * (1 - t) end
local function smoothStep(t) return t * t * (3 - 2 * t) end

local function backOut(t)
  local u = t - 1
  return 1 + u * u * (2.70158 * u + 1.70158)
end

local easings = {linear, quadInOut, smoothStep, backOut}

local function earlier(a, b)
  if a.due ~= b.due then return a.due < b.due end
  return a.order < b.order
end

local TimerQueue = {}
TimerQueue.__index = TimerQueue

function TimerQueue:empty() return #self.heap == 0 end
function TimerQueue:top() return self.heap[1] end

function TimerQueue:push(timer)
  local heap = self.heap
  local i = #heap + 1
  heap[i] = timer
  while i > 1 do
    local parent = math.floor(i / 2)
    if earlier(heap[parent], heap[i]) then break end
    heap[i], heap[parent] = heap[parent], heap[i]
    i = parent
  end
end

function TimerQueue:pop()
  local heap = self.heap
  local first = heap[1]
  heap[1] = heap[#heap]
  heap[#heap] = nil
  local i, count = 1, #heap
  while true do
    local child = 2 * i
    if child > count then break end
    if child < count and earlier(heap[child + 1], heap[child]) then child = child + 1 end
    if earlier(heap[i], heap[child]) then break end
    heap[i], heap[child] = heap[child], heap[i]
    i = child
  end
  return first
end

local Tween = {}
Tween.__index = Tween

function Tween:advance(dt)
  self.elapsed = self.elapsed + dt
  local t = self.elapsed >= self.duration and 1 or self.elapsed / self.duration
  self.setter(self.start + (self.target - self.start) * self.easing(t))
  return self.elapsed >= self.duration
end

local scheduler = {
  now = 0, fired = 0, nextOrder = 0, timers = setmetatable({heap = {}}, TimerQueue), tweens = {}, listeners = {},
}

function scheduler:after(delay, callback, interval)
  local timer = {due = self.now + delay, interval = interval or 0, order = self.nextOrder, cancelled = false, callback = callback}
  self.nextOrder = self.nextOrder + 1
  self.timers:push(timer)
  return timer
end

function scheduler:animate(setter, start, target, duration)
  local tween = setmetatable({
    start = start, target = target, duration = duration, elapsed = 0,
    setter = setter, easing = easings[random(#easings) + 1],
  }, Tween)
  table.insert(self.tweens, tween)
  return tween
end

function scheduler:on(name, listener)
  self.listeners[name] = self.listeners[name] or {}
  table.insert(self.listeners[name], listener)
end

function scheduler:emit(name, value)
  local list = self.listeners[name]
  if not list then return end
  for _, listener in ipairs(list) do listener(value) end
end

function scheduler:update(dt)
  self.now = self.now + dt
  local timers, tweens = self.timers, self.tweens
  while not timers:empty() and timers:top().due <= self.now do
    local timer = timers:pop()
    if not timer.cancelled then
      self.fired = self.fired + 1
      timer.callback()
      if timer.interval > 0 then
        timer.due = timer.due + timer.interval
        timers:push(timer)
      end
    end
  end
  for i = #tweens, 1, -1 do
    local tween = tweens[i]
    if tween:advance(dt) then
      table.remove(tweens, i)
      if tween.onComplete then tween.onComplete() end
    end
  end
end

local score, arrivals, timeouts = 0, 0, 0

local Widget = {}
Widget.__index = Widget

function Widget:blink() self.blinks = self.blinks + 1 end
function Widget:timedOut() scheduler:emit("widget.timeout", 1) end

function Widget:slide()
  local target = random(800)
  local duration = 0.1 + random(40) / 100
  local tween = scheduler:animate(function(value) self.x = value end, self.x, target, duration)
  tween.onComplete = function() self:arrived() end
  if random(2) == 0 then scheduler:animate(function(value) self.alpha = value end, 0, 1, duration / 2) end
  self.watchdog = scheduler:after(0.45, function() self:timedOut() end)
end

function Widget:arrived()
  self.watchdog.cancelled = true
  scheduler:emit("widget.arrived", math.floor(self.x + 0.5))
  scheduler:after(random(50) / 100, function() self:slide() end)
end

scheduler:on("widget.arrived", function(value) score = (score + value) % 1000003 end)
scheduler:on("widget.arrived", function(value) arrivals = arrivals + 1 end)
scheduler:on("widget.timeout", function(value) timeouts = timeouts + value end)
local widgets = {}
for i = 1, population do
  local widget = setmetatable({x = 0, alpha = 1, blinks = 0}, Widget)
  widgets[i] = widget
  widget:slide()
  local period = 0.25 + random(100) / 100
  scheduler:after(period, function() widget:blink() end, period)
end
local shown = 0
for frame = 0, size - 1 do
  scheduler:update(1 / 60)
  local sample = widgets[frame % population + 1]
  shown = shown + (sample.x * sample.alpha + sample.blinks)
end
print(string.format("%d %d %d %d %d %d", scheduler.fired, arrivals, timeouts, score, math.floor(shown), seed))
