#include "server/commands/extensions.h"

#include <string.h>
#include <strings.h>

/* A space follows each. */
static const char known[] =
    /* pictures */
    "ai ani apng avif bmp cr2 cur dds dib dng emf eps exr ff gif hdr heic heif icns ico j2k "
    "jfif jp2 jpe jpeg jpg jxl jxr ktx nef pam pbm pcx pfm pgm png pnm ppm psd qoi svg svgz "
    "tga tif tiff wbmp webp wmf xbm xcf xpm xwd "
    /* pixels with no header, and arrays */
    "argb bgr bgra bgrx gray h5 hdf5 mat npy npz nv12 pickle pkl pt raw rgb rgba yuv "
    /* video and sound */
    "264 265 3gp aac asf av1 avi cast flac flv h264 h265 hevc ivf m2ts m3u m3u8 m4a m4v mjpeg "
    "mjpg mkv mov mp3 mp4 mpeg mpg mts mxf nut ogg ogv opus qt swf tcs ts vob vp8 vp9 wav "
    "webm wmv y4m "
    /* text and data */
    "arrow avro b64 base64 cbor cfg conf css csv db diff htm html ini ipynb json json5 jsonl "
    "log markdown md mht mhtml msgpack ndjson parquet patch rst sql sqlite text toml tsv txt "
    "xhtml xml yaml yml "
    /* documents */
    "doc docx epub odg odp ods odt pdf ppt pptx ps rtf tex xls xlsx "
    /* programs */
    "bat c cpp exe go h java js mjs php pl py rb rs sh so wasm "
    /* archives */
    "7z apk br bz2 cab cpio deb gz gzip iso jar lz lz4 lzma lzo rar rpm tar tbz2 tgz txz xz z "
    "zip zst zstd ";

bool extension_names_format(const char *extension)
{
    size_t length = strlen(extension);
    for (const char *at = known; *at; at = strchr(at, ' ') + 1) {
        if (strcspn(at, " ") == length && strncasecmp(at, extension, length) == 0)
            return true;
    }
    return false;
}
