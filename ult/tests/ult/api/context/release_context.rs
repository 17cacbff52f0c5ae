//! `clReleaseContext`.

use gantry_ult::fixture::{ApiFixture, Context};

use crate::api::support::*;

release_tests!(cl::clRetainContext, Object::Context, CL_INVALID_CONTEXT);

#[test]
fn GivenLivingQueueWhenReleasingItsContextThenTheQueueKeepsTheContextUsable() {
    Scene::explore(|s| {
        let ApiFixture { queue, context, .. } = ApiFixture::on_device(s.platform, s.device);
        drop(context);
        let context = get(cl::clGetCommandQueueInfo, queue.raw(), CL_QUEUE_CONTEXT);
        // SAFETY: the driver checks the handle.
        Status(unsafe { cl::clRetainContext(context) }).expect_success();
        let api = ApiFixture {
            queue,
            context: Context::own(context),
            platform: s.platform,
            device: s.device,
        };
        assert_eq!(api.read::<u8>(&api.buffer_of(&[1u8, 2, 3])), [1, 2, 3]);
    });
}
