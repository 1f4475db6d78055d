#include <fcntl.h>

#include "engine/binding.h"
#include "io/directories.h"

namespace spindle {
namespace {

constexpr js::Member kMembers[] = {
    js::constant("O_RDONLY", O_RDONLY),
    js::constant("O_WRONLY", O_WRONLY),
    js::constant("O_RDWR", O_RDWR),
    js::constant("S_IFMT", S_IFMT),
    js::constant("S_IFREG", S_IFREG),
    js::constant("S_IFDIR", S_IFDIR),
    js::constant("S_IFCHR", S_IFCHR),
    js::constant("S_IFBLK", S_IFBLK),
    js::constant("S_IFIFO", S_IFIFO),
    js::constant("S_IFLNK", S_IFLNK),
    js::constant("S_IFSOCK", S_IFSOCK),
    js::constant("O_CREAT", O_CREAT),
    js::constant("O_EXCL", O_EXCL),
    js::constant("O_NOCTTY", O_NOCTTY),
    js::constant("O_TRUNC", O_TRUNC),
    js::constant("O_APPEND", O_APPEND),
    js::constant("O_DIRECTORY", O_DIRECTORY),
    js::constant("O_NOATIME", O_NOATIME),
    js::constant("O_NOFOLLOW", O_NOFOLLOW),
    js::constant("O_SYNC", O_SYNC),
    js::constant("O_DSYNC", O_DSYNC),
    js::constant("O_DIRECT", O_DIRECT),
    js::constant("O_NONBLOCK", O_NONBLOCK),
    js::constant("S_IRWXU", S_IRWXU),
    js::constant("S_IRUSR", S_IRUSR),
    js::constant("S_IWUSR", S_IWUSR),
    js::constant("S_IXUSR", S_IXUSR),
    js::constant("S_IRWXG", S_IRWXG),
    js::constant("S_IRGRP", S_IRGRP),
    js::constant("S_IWGRP", S_IWGRP),
    js::constant("S_IXGRP", S_IXGRP),
    js::constant("S_IRWXO", S_IRWXO),
    js::constant("S_IROTH", S_IROTH),
    js::constant("S_IWOTH", S_IWOTH),
    js::constant("S_IXOTH", S_IXOTH),
    js::constant("F_OK", F_OK),
    js::constant("R_OK", R_OK),
    js::constant("W_OK", W_OK),
    js::constant("X_OK", X_OK),
    js::constant("UV_DIRENT_UNKNOWN", files::EntryType::kUnknown),
    js::constant("UV_DIRENT_FILE", files::EntryType::kFile),
    js::constant("UV_DIRENT_DIR", files::EntryType::kDirectory),
    js::constant("UV_DIRENT_LINK", files::EntryType::kLink),
    js::constant("UV_DIRENT_FIFO", files::EntryType::kFifo),
    js::constant("UV_DIRENT_SOCKET", files::EntryType::kSocket),
    js::constant("UV_DIRENT_CHAR", files::EntryType::kChar),
    js::constant("UV_DIRENT_BLOCK", files::EntryType::kBlock),
    js::constant("UV_FS_COPYFILE_EXCL", files::kCopyExclusive),
    js::constant("COPYFILE_EXCL", files::kCopyExclusive),
    js::constant("UV_FS_COPYFILE_FICLONE", files::kCopyTryClone),
    js::constant("COPYFILE_FICLONE", files::kCopyTryClone),
    js::constant("UV_FS_COPYFILE_FICLONE_FORCE", files::kCopyMustClone),
    js::constant("COPYFILE_FICLONE_FORCE", files::kCopyMustClone),
    // These mean something only on Windows.
    js::constant("UV_FS_SYMLINK_DIR", 1),
    js::constant("UV_FS_SYMLINK_JUNCTION", 2),
    js::constant("UV_FS_O_FILEMAP", 0),
    js::constant("UV_FS_O_TEMPORARY", 0),
    js::constant("UV_FS_O_SHORT_LIVED", 0),
    js::constant("UV_FS_O_SEQUENTIAL", 0),
    js::constant("UV_FS_O_RANDOM", 0),
};

}  // namespace

extern constexpr js::Module kFsConstantsBinding{"fs_constants", kMembers};

}  // namespace spindle
