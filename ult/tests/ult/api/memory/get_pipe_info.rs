//! `clGetPipeInfo`.

use crate::api::support::*;

#[test]
fn GivenAnythingButAPipeWhenQueryingThenInvalidMemObject() {
    Scene::explore(|s| {
        let query = ask(
            cl::clGetPipeInfo,
            s.each([s.buffer(), s.invalid(Object::Buffer)]),
            CL_PIPE_PACKET_SIZE,
        );
        assert_eq!(Status(query(0, null_mut(), s.list([0]))), Status(CL_INVALID_MEM_OBJECT));
    });
}
