mixin class Unused {} // error: declares no function, variable or type
