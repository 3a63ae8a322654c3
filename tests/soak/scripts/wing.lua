state.ballast = string.rep("edition 0", 1000)
return {
  Start = function()
    Events.on("tick", function(frame) state.frame = frame end)
    rustic.wait_seconds(60)
  end,
  Update = function()
    if math.random() < 0.02 then error("edition 0") end
  end,
}
