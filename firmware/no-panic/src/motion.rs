//! What a program does with parts and clips.

use core::hint::black_box;

use fixel::animation::{Actor, pose};
use fixel::pack::Pack;
use fixel::scene::SceneOf;
use fixel::{Changes, Fast, Plan};

use crate::any;

pub fn run() {
    let (pack, actor) = (any::<Pack<'_>>(), any::<&mut Actor<'_>>);
    black_box((pack.find_object(any()), pack.find_part(any()), pack.find_clip(any())));
    black_box((pack.actor(any()).ok(), pack.actors().last(), pack.frame_time(any(), any())));
    black_box((actor().cross_fade(any(), any()).ok(), actor().blend(any(), any()).ok()));
    actor().stop(any());
    actor().advance(any());
    actor().seek(any());
    black_box((actor().is_finished(), actor().clips().last(), actor().parts().last()));
    black_box(actor().part(any()).map(|part| part.aim(any(), any())).ok());
    black_box((actor().set_visible(any(), any()).ok(), actor().set_morph(any(), any(), any()).ok()));
    black_box((actor().attach(any(), any()).ok(), actor().pose_words(any())));

    let (scene, actors) = (any::<&SceneOf<'_, 2, 2>>(), any::<&[Actor<'_>]>());
    black_box((scene.posed(actors, any()).ok(), pose(any(), actors, any()).ok()));
    black_box(any::<&mut Changes<'_, 2, 2>>().update_posed(scene, actors, any::<&Plan<'_, Fast>>()).ok());
}
