//! The method of a request.

crate::setting::choice! {
    pub(crate) enum Method {
        Get = "GET" | "get",
        Post = "POST" | "post",
        Put = "PUT" | "put",
        Patch = "PATCH" | "patch",
    }
}
