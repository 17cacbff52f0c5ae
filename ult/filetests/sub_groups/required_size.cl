// GivenUnofferedSubGroupSizeWhenBuildingThenTheErrorListsTheSizes
__attribute__((intel_reqd_sub_group_size(64)))  // error: one of [8, 16, 32]
kernel void f(void) {}
