"""The mounts on which a file's mode and POSIX ACL are not the whole truth about who may open it."""

from connector.sources.mounts import TABLE, read_table

# The kernel decides by mode and POSIX ACL on these. Any other may leave it to a server, or make its modes up.
_POSIX = {
    *("autofs", "bcachefs", "btrfs", "ceph", "devtmpfs", "ecryptfs", "erofs", "ext2", "ext3", "ext4", "f2fs", "gfs2"),
    *("jfs", "lustre", "nfs", "nilfs2", "ocfs2", "overlay", "ramfs", "rootfs", "squashfs", "tmpfs", "xfs", "zfs"),
}


def opaque_mounts() -> dict[bytes, str]:
    """The kind of each, by its mount point."""
    return opaque_in(TABLE.read_bytes())


def opaque_in(table: bytes) -> dict[bytes, str]:
    # A later mount covers an earlier one.
    kinds = {point: _opaque_kind(kind, options) for point, kind, options in read_table(table)}
    return {point: kind for point, kind in kinds.items() if kind}


def _opaque_kind(kind: str, options: list[str]) -> str | None:
    if "nfs4acl" in options or (kind == "nfs" and any(option.startswith("vers=4") for option in options)):
        return f"{kind} with NFSv4 ACLs"
    if kind == "nfs" and "noacl" in options:
        return "nfs with noacl"
    return None if kind in _POSIX else kind
