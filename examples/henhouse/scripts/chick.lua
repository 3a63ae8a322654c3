-- A chick strolls about until the hen gives it a `leader`, and bolts when it is `startled`.

local STROLL_SPEED, BOLT_SPEED, FOLLOW_SPEED = 1, 7, 18
local BOLT_SECONDS = 0.9
local GAP = 1.1

local chick, model

local function walk_anywhere(speed)
  local goal = rustic.get_random_nav_point()
  rustic.set_nav_target(chick, goal, speed)
  goal.y = rustic.get_position(chick).y
  rustic.look_at(chick, goal)
end

local function bolt()
  walk_anywhere(BOLT_SPEED)
  rustic.play_animation(model, "flap")
  rustic.wait_seconds(BOLT_SECONDS)
  rustic.clear_nav_target(chick)
  rustic.play_animation(model, "run")
  rustic.set_property("startled", false)
end

local function leader()
  return rustic.get_property("leader")
end

local function stroll()
  if not rustic.has_nav_target(chick) then walk_anywhere(STROLL_SPEED) end
  rustic.wait_seconds(0.1)
end

-- Stays within GAP of the one in front, as if on a string, until the line breaks.
local function follow(front)
  local x, y, z = rustic.get_translation()
  rustic.clear_nav_target(chick)
  while leader() == front do
    local to = rustic.get_position(front)
    local dx, dz = to.x - x, to.z - z
    local distance = math.sqrt(dx * dx + dz * dz)
    if distance > GAP then
      local step = math.min(distance - GAP, FOLLOW_SPEED * rustic.delta_time())
      x, z = x + dx / distance * step, z + dz / distance * step
      rustic.set_translation(x, y, z)
      rustic.look_at(chick, { to.x, y, to.z })
    end
    rustic.wait_frames(1)
  end
end

return {
  Start = function()
    chick = rustic.entity_id()
    model = rustic.find_child(chick, "Model")
    rustic.play_animation(model, "run")

    while true do
      if leader() then
        follow(leader())
      elseif rustic.get_property("startled") then
        bolt()
      else
        stroll()
      end
    end
  end,
}
