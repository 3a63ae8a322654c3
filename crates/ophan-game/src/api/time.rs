//! The clock, waiting, and the end of the game.

use ophan::{Binder, Call, Exception};

use crate::scheduler::{Host, MAX_TIME_SCALE, Wait};

pub(super) fn bind(b: &mut Binder, host: &Host) {
    b.function("GetDeltaTime", with!(host, move || host.clock().delta_time() as f32))
        .doc("The length of this frame in seconds of game time.");
    b.function("GetRealDeltaTime", with!(host, move || host.clock().real_delta_time() as f32))
        .doc("The length of this frame in seconds, whatever the time scale.");
    b.function("GetFixedDeltaTime", with!(host, move || host.clock().fixed_delta_time() as f32))
        .doc("The length of a fixed step in seconds.");
    b.function("GetGameTime", with!(host, move || host.clock().time() as f32))
        .doc("The seconds of game time that have been played, with this frame.");
    b.function("GetFrame", with!(host, move || host.clock().frame() as i64)).doc("The number of this frame, from 1.");
    b.function("GetTimeScale", with!(host, move || host.clock().scale())).doc("How fast game time passes.");

    let set_scale = with!(host, move |scale: f32| {
        let refusal = || Exception::new(format!("The time scale must be from 0 to {MAX_TIME_SCALE}, not {scale}"));
        host.clock().set_scale(scale).then_some(()).ok_or_else(refusal)
    });
    b.function("SetTimeScale", set_scale)
        .params(["scale"])
        .group("scene")
        .doc("Sets how fast game time passes from the next frame on: 1 is as usual, and 0 a pause.");
    b.function("Quit", with!(host, move || host.quit())).group("scene").doc("Ends the game after this frame.");
    bind_waits(b, host);
}

fn bind_waits(b: &mut Binder, host: &Host) {
    let wait = |host: &Host, call: &Call, wait| {
        let advice =
            "Cannot wait here; wait in `Start`, in an event's callback, or in a function given to `StartCoroutine`";
        call.suspend().map(|()| host.wait(wait)).map_err(|_| Exception::new(advice))
    };
    b.function(
        "WaitSeconds",
        with!(host, move |call: &Call, seconds: f32| wait(&host, call, Wait::Seconds(seconds.into()))),
    )
    .params(["seconds"])
    .suspends()
    .doc("Lets the game go on, and returns after so many seconds of game time.");
    let wait_frames =
        with!(host, move |call: &Call, frames: i32| wait(&host, call, Wait::Frames(frames.max(1) as u64)));
    b.function("WaitFrames", wait_frames)
        .params(["frames = 1"])
        .suspends()
        .doc("Lets the game go on, and returns after so many frames.");

    b.function("StopCoroutine", with!(host, move |coroutine: i64| host.stop_coroutine(coroutine)))
        .params(["coroutine"])
        .doc("Ends a coroutine, unless it has ended.");
    b.function("StopAllCoroutines", with!(host, move || host.caller().map(|id| host.stop_coroutines(id))))
        .doc("Ends the coroutines of the running instance.");
}
