// GivenGroupsOfAnyShapeWhenAskingForSubGroupsThenTheyFollowTheLinearLocalId
// options: -cl-std=CL3.0
void describe(global uint *place, global uint *sizes) {
    size_t i = get_global_linear_id();
    // The shuffle ties the ids to the lanes that really run together.
    place[i] = 100 * get_sub_group_id() + sub_group_shuffle(get_sub_group_local_id(), get_sub_group_local_id());
    sizes[i] = 1000 * get_num_sub_groups() + 100 * get_enqueued_num_sub_groups() + sub_group_reduce_add(1);
    if (sizes[i] % 100 != get_sub_group_size()) sizes[i] = 0;
}

kernel void usual(global uint *place, global uint *sizes) { describe(place, sizes); }

__attribute__((intel_reqd_sub_group_size(8)))
kernel void narrow(global uint *place, global uint *sizes) { describe(place, sizes); }

__attribute__((intel_reqd_sub_group_size(32)))
kernel void wide(global uint *place, global uint *sizes) { describe(place, sizes); }

// run: usual global=64 local=32 place=[0*64] sizes=[0*64]
// expect: place=[0..16 100..116 0..16 100..116] sizes=[2216*64]
// run: usual global=26 local=21 place=[0*26] sizes=[0*26]
// expect: place=[0..16 100..105 0..5] sizes=[2216*16 2205*5 1205*5]
// run: usual global=10,3 local=10,3 place=[0*30] sizes=[0*30]
// expect: place=[0..16 100..114] sizes=[2216*16 2214*14]
// run: usual global=8,2 local=4,2 place=[0*16] sizes=[0*16]
// expect: place=[0..4 0..4 4..8 4..8] sizes=[1108*16]
// run: narrow global=7,2 local=4,2 place=[0*14] sizes=[0*14]
// expect: place=[0..4 0..3 4..8 3..6] sizes=[1108*4 1106*3 1108*4 1106*3]
// run: narrow global=3,3,2 local=3,3,2 place=[0*18] sizes=[0*18]
// expect: place=[0..8 100..108 200 201] sizes=[3308*16 3302*2]
// run: narrow global=24 local=8 place=[0*24] sizes=[0*24]
// expect: place=[0..8 0..8 0..8] sizes=[1108*24]
// run: wide global=16,3 local=16,3 place=[0*48] sizes=[0*48]
// expect: place=[0..32 100..116] sizes=[2232*32 2216*16]
// run: wide global=2 local=1 place=[9*2] sizes=[0*2]
// expect: place=[0 0] sizes=[1101*2]
