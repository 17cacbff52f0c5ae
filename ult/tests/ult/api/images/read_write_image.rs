use super::*;

/// The arguments of a blocking read or write.
#[derive(Clone, Copy)]
struct Transfer {
    origin: Option<Triple>,
    region: Option<Triple>,
    pitches: [usize; 2],
    has_pointer: bool,
}

const CORNER: Transfer = Transfer {
    origin: Some([1, 1, 0]),
    region: Some([2, 2, 1]),
    pitches: [0, 0],
    has_pointer: true,
};

impl Transfer {
    fn run(&self, api: &ApiFixture, image: &Buffer, writes: bool, host: &mut [u8; 16]) -> Status {
        let address = |triple: &Option<Triple>| triple.as_ref().map_or(null(), |it| it.as_ptr());
        let (queue, image, origin, region) =
            (api.queue.raw(), image.raw(), address(&self.origin), address(&self.region));
        let host = if self.has_pointer { host.as_mut_ptr().cast() } else { null_mut() };
        let [row, slice] = self.pitches;
        // SAFETY: the transfer blocks, and one that a test expects to succeed fits `host`.
        Status(unsafe {
            match writes {
                true => clEnqueueWriteImage(
                    queue,
                    image,
                    CL_TRUE,
                    origin,
                    region,
                    row,
                    slice,
                    host,
                    0,
                    null(),
                    null_mut(),
                ),
                false => clEnqueueReadImage(
                    queue,
                    image,
                    CL_TRUE,
                    origin,
                    region,
                    row,
                    slice,
                    host,
                    0,
                    null(),
                    null_mut(),
                ),
            }
        })
    }

    #[track_caller]
    fn assert_refused(&self, api: &ApiFixture, image: &Buffer, code: cl_int) {
        for writes in [false, true] {
            assert_eq!(self.run(api, image, writes, &mut [0; 16]), Status(code));
        }
    }
}

#[test]
fn GivenHostPitchesWhenReadingAVolumeThenThePaddingIsLeftAlone() {
    let (api, mut host) = (ApiFixture::new(), [99; 16]);
    let read = Transfer { region: Some([2, 2, 2]), pitches: [3, 7], ..CORNER };
    read.run(&api, &VOLUME.numbered(&api), false, &mut host).expect_success();
    assert_eq!(host[..13], [5, 6, 99, 9, 10, 99, 99, 17, 18, 99, 21, 22, 99]);
}

#[test]
fn GivenSlicePitchWhenReadingALineArrayThenItSeparatesTheLayers() {
    let (api, mut host) = (ApiFixture::new(), [99; 16]);
    Transfer { pitches: [0, 3], ..CORNER }
        .run(&api, &LINES.numbered(&api), false, &mut host)
        .expect_success();
    assert_eq!(host[..6], [5, 6, 99, 9, 10, 99]);
}

#[test]
fn GivenRegionWhenWritingImageThenOnlyItChanges() {
    let api = ApiFixture::new();
    let image = PLANE.numbered(&api);
    CORNER.run(&api, &image, true, &mut std::array::from_fn(|i| 50 + i as u8)).expect_success();
    assert_eq!(pixels(&api, &image, [4, 3, 1]), [0, 1, 2, 3, 4, 50, 51, 7, 8, 52, 53, 11]);
}

#[test]
fn GivenRegionThatIsEmptyOrOutsideWhenTransferringThenInvalidValueIsReturned() {
    let api = ApiFixture::new();
    let image = PLANE.create(&api);
    for region in [[0, 1, 1], [4, 1, 1], [1, 1, 2], [usize::MAX, 1, 1]] {
        Transfer { region: Some(region), ..CORNER }.assert_refused(&api, &image, CL_INVALID_VALUE);
    }
    Transfer { origin: Some([0, 0, 1]), ..CORNER }.assert_refused(&api, &image, CL_INVALID_VALUE);
}

#[test]
fn GivenNullOriginRegionOrPointerWhenTransferringThenInvalidValueIsReturned() {
    let api = ApiFixture::new();
    for transfer in [
        Transfer { origin: None, ..CORNER },
        Transfer { region: None, ..CORNER },
        Transfer { has_pointer: false, ..CORNER },
    ] {
        transfer.assert_refused(&api, &PLANE.create(&api), CL_INVALID_VALUE);
    }
}

#[test]
fn GivenPitchThatIsShortOrNeedlessWhenTransferringThenInvalidValueIsReturned() {
    let api = ApiFixture::new();
    for (request, pitches) in [(PLANE, [1, 0]), (PLANE, [0, 4]), (VOLUME, [0, 3])] {
        Transfer { pitches, ..CORNER }.assert_refused(
            &api,
            &request.create(&api),
            CL_INVALID_VALUE,
        );
    }
}

#[test]
fn GivenBufferWhenTransferringAsAnImageThenInvalidMemObjectIsReturned() {
    let api = ApiFixture::new();
    CORNER.assert_refused(&api, &api.buffer(0, 64), CL_INVALID_MEM_OBJECT);
}

#[test]
fn GivenImageOfAnotherContextWhenTransferringThenInvalidContextIsReturned() {
    CORNER.assert_refused(
        &ApiFixture::new(),
        &PLANE.create(&ApiFixture::new()),
        CL_INVALID_CONTEXT,
    );
}

#[test]
fn GivenImageThatTheHostMayNotAccessWhenTransferringThenInvalidOperationIsReturned() {
    let api = ApiFixture::new();
    let image = Request { flags: CL_MEM_HOST_NO_ACCESS, ..PLANE }.create(&api);
    CORNER.assert_refused(&api, &image, CL_INVALID_OPERATION);
}
