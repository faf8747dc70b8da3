from_helper() = 7
