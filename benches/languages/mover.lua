-- The mover of ../entities/movers.as.
local vx, vy, vz

return {
  Start = function()
    local entity = rustic.entity_id()
    rustic.set_translation(entity % 61 - 30, entity % 17 + 1, entity % 59 - 29)
    vx, vy, vz = entity % 13 - 6, entity % 5, entity % 11 - 5
  end,

  Update = function(dt)
    vy = vy - 10 * dt
    local x, y, z = rustic.get_translation()
    x, y, z = x + vx * dt, y + vy * dt, z + vz * dt
    if y < 0 then y, vy = -y, -vy end
    if x * x + y * y + z * z > 2500 and x * vx + y * vy + z * vz > 0 then vx, vy, vz = -vx, -vy, -vz end
    rustic.set_translation(x, y, z)
  end,
}
