//! A driver's object, without its type.
//!
//! wgpu's types reach all of wgpu. Were one a field of a buffer, a debug build would describe them again in each
//! object file that touches a column, a user's too.

use std::any::Any;
use std::hash::{Hash, Hasher};
use std::sync::Arc;

use super::Shared;

trait Object: Any + Shared {}

impl<T: Any + Shared> Object for T {}

/// It equals only its own clones.
#[derive(Clone)]
pub(crate) struct Handle(Arc<dyn Object>);

#[cfg(feature = "gpu")]
impl Handle {
    pub fn new(object: impl Any + Shared) -> Self {
        Self(Arc::new(object))
    }

    pub fn get<T: Any>(&self) -> &T {
        (&*self.0 as &dyn Any).downcast_ref().expect("the driver made it with this type")
    }
}

impl PartialEq for Handle {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl Eq for Handle {}

impl Hash for Handle {
    fn hash<H: Hasher>(&self, state: &mut H) {
        Arc::as_ptr(&self.0).addr().hash(state);
    }
}
