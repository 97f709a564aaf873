#include "server/formats/file_type.h"

#include <string.h>
#include <strings.h>

static const char foreign[] =
    /* pictures */
    "ai ani apng avif bmp cr2 cur dds dib dng emf eps exr ff gif hdr heic heif icns ico j2k "
    "jfif jp2 jpe jxl jxr ktx nef pam pbm pcx pfm pgm pnm psd qoi svg svgz "
    "tga tif tiff wbmp webp wmf xbm xcf xpm xwd "
    /* pixels with no header, and arrays */
    "argb bgr bgra bgrx gray h5 hdf5 mat npy npz nv12 pickle pkl pt raw rgb rgba yuv "
    /* video and sound */
    "264 265 3gp aac asf av1 avi cast flac flv h264 h265 hevc ivf m2ts m3u m3u8 m4a m4v mjpeg "
    "mjpg mkv mov mp3 mpeg mpg mts mxf nut ogg ogv opus qt swf ts vob vp8 vp9 wav "
    "webm wmv y4m "
    /* text and data */
    "arrow avro b64 base64 cbor cfg conf css csv db diff ini ipynb json json5 "
    "log markdown md mht mhtml msgpack parquet patch rst sql sqlite text toml tsv txt "
    "xhtml xml yaml yml "
    /* documents */
    "doc docx epub odg odp ods odt pdf ppt pptx ps rtf tex xls xlsx "
    /* programs */
    "bat c cpp exe go h java js mjs php pl py rb rs sh so wasm "
    /* archives */
    "7z apk br bz2 cab cpio deb gzip iso jar lz lz4 lzma lzo rar rpm tar tbz2 tgz txz xz z "
    "zip zstd ";

/* A space follows each extension. */
static const char *const extensions[] = {
    [FILE_TYPE_FOREIGN] = foreign,    [FILE_TYPE_PNG] = "png ",
    [FILE_TYPE_JPEG] = "jpg jpeg ",   [FILE_TYPE_PPM] = "ppm ",
    [FILE_TYPE_STREAM] = "tcs ",      [FILE_TYPE_STREAM_GZIP] = "gz ",
    [FILE_TYPE_STREAM_ZSTD] = "zst ", [FILE_TYPE_HTML] = "html htm ",
    [FILE_TYPE_MP4] = "mp4 ",         [FILE_TYPE_STEPS] = "jsonl ndjson ",
};

/* Of the name that ends at `end`. It moves `end` back to the dot, if the extension is known. */
static enum file_type take_extension(const char *path, const char **end)
{
    const char *dot = memrchr(path, '.', (size_t)(*end - path));
    size_t length = dot ? (size_t)(*end - dot - 1) : 0;
    for (enum file_type type = FILE_TYPE_FOREIGN; dot && type <= FILE_TYPE_MP4; type++) {
        for (const char *at = extensions[type]; *at; at = strchr(at, ' ') + 1) {
            if (strcspn(at, " ") == length && strncasecmp(at, dot + 1, length) == 0) {
                *end = dot;
                return type;
            }
        }
    }
    return FILE_TYPE_NONE;
}

static enum file_type classify(const char *path, const char **dot)
{
    *dot = path + strlen(path);
    enum file_type type = take_extension(path, dot);
    if (type != FILE_TYPE_STREAM_GZIP && type != FILE_TYPE_STREAM_ZSTD)
        return type;
    /* Only a stream is compressed: run.html.gz would hold no page. */
    enum file_type inner = take_extension(path, dot);
    return inner == FILE_TYPE_NONE || inner == FILE_TYPE_STREAM ? type : FILE_TYPE_FOREIGN;
}

enum file_type file_type_of(const char *path)
{
    return path ? classify(path, &(const char *){0}) : FILE_TYPE_NONE;
}

const char *file_type_extension(const char *path)
{
    const char *dot;
    return classify(path, &dot) == FILE_TYPE_NONE ? dot : dot + 1;
}
