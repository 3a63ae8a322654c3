return {
  Start = function()
    print("Lua, at the café")
  end,
}
