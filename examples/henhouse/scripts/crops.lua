-- Grows a cob of corn every `interval` seconds, up to `most` at a time.

return {
  Start = function()
    local field = rustic.entity_id()
    while true do
      rustic.wait_seconds(rustic.get_property("interval"))
      if #rustic.get_children(field) < rustic.get_property("most") then
        local corn = instance.add("prefabs/corn.toml", field)
        rustic.set_position(corn, rustic.get_random_nav_point())
      end
    end
  end,
}
