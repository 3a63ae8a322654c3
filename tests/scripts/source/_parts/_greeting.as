string greeting() { return "hello"; }
