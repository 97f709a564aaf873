#include "server/api/parameters.h"

#include <limits.h>

#include "codec/files/picture_files.h"
#include "input/seat_thread.h"
#include "lib/analysis.h"
#include "server/api/targets.h"
#include "server/api/text.h"

/* A box is mostly a bound, so one far larger than any picture does no harm. */
#define BOX_MAX 1000000
#define CLIP_MAX_S 1000000000

const char *const compression_names[] = {
    [COMPRESSION_FAST] = "fast", [COMPRESSION_BEST] = "best", NULL};
const char *const diff_mode_names[] = {[DIFF_ABSOLUTE] = "absolute",
                                       [DIFF_SUBTRACT] = "subtract",
                                       [DIFF_HIGHLIGHT] = "highlight",
                                       NULL};
const char *const fit_names[] = {[false] = "contain", [true] = "exact", NULL};
const char *const on_timeout_names[] = {
    [ON_TIMEOUT_PICTURE] = "picture", [ON_TIMEOUT_FAIL] = "fail", NULL};
static const char *const selection_names[] = {
    [SELECTION_CLIPBOARD] = "clipboard", [SELECTION_PRIMARY] = "primary", NULL};
static const char *const until_names[] = {"match", NULL};
static const char *const presence_names[] = {
    [PRESENCE_FOUND] = "found", [PRESENCE_GONE] = "gone", NULL};
static const char *const alias_names[] = {"snapshot", "stream", NULL};

#define FIELD_OWNER struct parameters
#define WAIT_MS(member) STORED_INT(picture.wait.member, 0, WAIT_MAX_MS), .argument = "MS"

/* The view comes first: view_params has a bit for each of its rows. */
const struct field parameter_table[] = {
    {"monitor", "Only this monitor, by name or index.", PARAMS_VIEW,
     STORED_AS(MONITOR, picture.view.monitor), .argument = "NAME", .example = "0"},
    {"window", "Only this window, by its id in hex or decimal.", PARAMS_VIEW,
     STORED_AS(WINDOW, picture.view.window), .argument = "ID", .example = "0x400002"},
    {"window_key",
     "With `window`: the `key` from `/screen`. X reuses ids, and with the key a later window with "
     "the same id gets 404.",
     PARAMS_VIEW, STORED_AS(TEXT, picture.view.window_key), .argument = "KEY",
     .example = "5f3a9c0e7b214d68"},
    {"title", "Only the topmost visible window whose title contains this text.", PARAMS_VIEW,
     STORED_AS(TEXT, picture.view.title), .argument = "TEXT", .example = "Editor"},
    {"crop", "Only this rectangle, in unscaled pixels. It is clipped at the edges.", PARAMS_VIEW,
     STORED_AS(RECT, picture.view.shape.crop), .argument = "X,Y,W,H", .example = "0,0,640,480"},
    {"cursor", "Draw the mouse pointer. The default is 1 for streams, and otherwise 0.",
     PARAMS_VIEW, STORED_AS(BOOL, picture.view.shape.cursor), .example = "1"},
    {"scale", "Scale by this factor.", PARAMS_VIEW, STORED_AS(POSITIVE, picture.view.shape.scale),
     .highest = VIEW_MAX_SCALE, .argument = "F", .example = "1"},
    {"width", "Shrink to fit this width, keeping the aspect ratio. Use it instead of `scale`.",
     PARAMS_VIEW, STORED_INT(picture.view.shape.box_width, 1, BOX_MAX), .example = "640"},
    {"height", "Shrink to fit this height, in the same way.", PARAMS_VIEW,
     STORED_INT(picture.view.shape.box_height, 1, BOX_MAX), .example = "480"},
    {"fit",
     "With `exact`, stretch or enlarge to exactly `width` and `height`. If only one is given, the "
     "aspect ratio is kept.",
     PARAMS_VIEW, STORED_CHOICE(picture.view.shape.exact, fit_names), .default_text = "contain"},
    {"gray", "Convert to grayscale (BT.601 luma). A gray PNG has one byte a pixel.", PARAMS_VIEW,
     STORED_AS(BOOL, picture.view.shape.gray), .example = "1"},
    {"fps", "Send at most this many frames a second, even under 1. The last change is always sent.",
     PARAMS_RATE, STORED_AS(POSITIVE, picture.view.fps), .highest = FPS_MAX, .example = "5"},

    {"after", "Wait until the view has changed since this `X-Frame-Seq`.", PARAMS_AFTER,
     STORED_AS(SEQ, picture.wait.after), .argument = "SEQ", .example = "1"},
    {"stable",
     "Wait until the view has been still for this many milliseconds. Time before the request, or "
     "before the change that `after` waits for, does not count.",
     PARAMS_WAIT, WAIT_MS(change.stable_ms), .example = "10"},
    {"idle",
     "Also wait until the programs on the display are idle. The default is 1 after input, and "
     "otherwise 0.",
     PARAMS_WAIT, STORED_AS(BOOL, picture.wait.idle), .example = "1"},
    {"tolerance", "Count it as a change only if more than this many pixels differ.", PARAMS_WAIT,
     STORED_INT(picture.wait.change.tolerance, 0, PICTURE_MAX_PIXELS), .default_text = "0"},
    {"ignore",
     "Ignore changes in this rectangle, in the view's pixels. It can be repeated, and the returned "
     "image is still complete. A diff also takes `transparent`.",
     PARAMS_WAIT, STORED_AS(IGNORED, picture.wait.change.ignored), .argument = "X,Y,W,H",
     .example = "0,0,200,30"},
    {"timeout", "The longest time to wait, in milliseconds.", PARAMS_WAIT, WAIT_MS(timeout_ms),
     .default_text = TEXT_OF(WAIT_DEFAULT_TIMEOUT_MS)},
    {"on_timeout",
     "At the timeout, reply 200 with the screen as it is, or fail with 504. The default is `fail` "
     "with `until`, and otherwise `picture`.",
     PARAMS_WAIT, STORED_CHOICE(picture.wait.on_timeout, on_timeout_names), .example = "fail"},

    {"compression",
     "`best` uses libpng, which is much slower and gives a smaller PNG with the same pixels.",
     PARAMS_PNG, STORED_CHOICE(compression, compression_names), .default_text = "fast"},
    {"quality", "The JPEG quality.", PARAMS_JPEG, STORED_INT(quality, 1, 100),
     .default_text = TEXT_OF(JPEG_DEFAULT_QUALITY)},

    {"since",
     "Report changes since this `X-Frame-Seq`. The default is the value of `after`. With neither, "
     "the whole view counts as changed.",
     PARAMS_CHANGES, STORED_AS(SEQ, since), .argument = "SEQ", .example = "1"},

    {"threshold", "Treat a pixel as equal if no colour channel differs by more than this.",
     PARAMS_DIFF, STORED_INT(diff.threshold, 0, 255), .default_text = "0"},
    {"max_pixels", "`match` is true if at most this many pixels differ.", PARAMS_DIFF,
     STORED_INT(diff.max_pixels, 0, INT_MAX), .default_text = "0", .example = "100000"},
    {"until", "Wait until the view matches the baseline, in size too.", PARAMS_UNTIL_MATCH,
     STORED_CHOICE(until, until_names), .example = "match"},
    {"mode",
     "What `/diff.png` shows: the absolute difference, the screen minus the baseline, or the "
     "changed pixels in red.",
     PARAMS_DIFF_IMAGE, STORED_CHOICE(diff.mode, diff_mode_names), .default_text = "absolute"},

    {"min_score", MIN_SCORE_MEANING, PARAMS_SCORE, STORED_AS(POSITIVE, min_score), .highest = 1,
     .default_text = "1", .argument = "F"},
    {"until", "Wait until something is found, or until nothing is.", PARAMS_UNTIL_FOUND,
     STORED_CHOICE(presence, presence_names), .example = "gone"},
    {"best", "Keep only the best matches, which are those that an action would choose among.",
     PARAMS_FIND, STORED_AS(BOOL, keeps_best), .default_text = "0"},
    {"index", INDEX_MEANING, PARAMS_FIND, STORED_INT(target.index, -INDEX_MAX, INDEX_MAX),
     .example = "0"},
    {"name", NAME_MEANING, PARAMS_ELEMENTS, STORED_AS(TEXT, target.name), .argument = "TEXT",
     .example = "OK"},
    {"role", ROLE_MEANING, PARAMS_ELEMENTS, STORED_AS(TEXT, target.role), .argument = "TEXT",
     .example = "push button"},
    {"text", TEXT_MEANING, PARAMS_ELEMENTS, STORED_AS(TEXT, target.text), .argument = "TEXT",
     .example = "hello"},
    {"ref", REF_MEANING, PARAMS_ELEMENTS, STORED_AS(TEXT, target.ref), .argument = "REF",
     .example = "e12"},
    {"within", "Only elements in a window whose title has this text, in any case.", PARAMS_ELEMENTS,
     STORED_AS(TEXT, target.title), .argument = "TEXT", .example = "Editor"},

    {"dark_below", "A pixel is dark if its HSV value is below this.", PARAMS_COLOURS,
     STORED_INT(colours.dark_below, 0, 256), .default_text = TEXT_OF(DEFAULT_DARK_BELOW)},
    {"neutral_below", "Any other pixel is neutral if its saturation is below this.", PARAMS_COLOURS,
     STORED_INT(colours.neutral_below, 0, 256), .default_text = TEXT_OF(DEFAULT_NEUTRAL_BELOW)},

    {"recording",
     "Say that you will save the stream until the server ends it. A file without that end is then "
     "reported as truncated.",
     PARAMS_STREAM, STORED_AS(BOOL, recording), .default_text = "0"},
    {"stats", "Add `/stats` as a message every second.", PARAMS_STREAM, STORED_AS(BOOL, stats),
     .default_text = "0"},
    {"draft",
     "The lossy codecs that the client can show, best first. With `none`, the stream is always "
     "lossless.",
     PARAMS_STREAM, STORED_AS(CODECS, draft), .default_text = "none", .argument = "vp8,jpeg",
     .example = "vp8,jpeg"},
    {"bitrate",
     "Send at most this many kbit/s. Without `draft`, frames are skipped to stay within it.",
     PARAMS_STREAM, STORED_INT(bitrate_kbps, 16, 10000000), .example = "100000"},
    {"receipts",
     "Say that the client will report what it has received. Otherwise the server judges the link "
     "by the socket alone.",
     PARAMS_STREAM, STORED_AS(BOOL, receipts), .default_text = "0"},
    {"pieces",
     "On a slow link, split a large change over several frames. Use 0 for a recording, as "
     "`recording=1` does.",
     PARAMS_STREAM, STORED_AS(BOOL, pieces), .default_text = "1"},
    {"length", "For MJPEG: give each frame a `Content-Length`. The default depends on `Accept`.",
     PARAMS_MJPEG, STORED_AS(BOOL, length), .example = "1"},

    {"from",
     "The start of the clip, in seconds since 1970, as in `X-Frame-Time`. The default is the "
     "oldest time kept.",
     PARAMS_REPLAY, STORED_AS(TIME, clip.from_us), .argument = "T", .example = "0"},
    {"to", "The end of the clip. The default is now.", PARAMS_REPLAY, STORED_AS(TIME, clip.to_us),
     .argument = "T", .example = "4000000000"},
    {"seconds",
     "The length of the clip, instead of `from` or `to`. On its own, it counts back from now.",
     PARAMS_REPLAY, STORED_AS(POSITIVE, seconds), .highest = CLIP_MAX_S, .example = "30"},

    {"lease",
     "Release what `down` holds after this many milliseconds. Every batch with the same `lease`, "
     "even `[]`, restarts the timer.",
     PARAMS_INPUT, STORED_INT(lease_ms, LEASE_MIN_MS, LEASE_MAX_MS), .argument = "MS",
     .example = "2000"},
    {"mark", "With 0, a batch, a wait or a comparison leaves no step and no mark in recordings.",
     PARAMS_INPUT | PARAMS_WAIT, STORED_AS(BOOL, mark), .default_text = "1"},
    {"react",
     "For `/input.png`, `/input.jpg` and `/mcp`: how many milliseconds to wait for the screen to "
     "change after the actions.",
     PARAMS_REACT, WAIT_MS(react_ms), .example = "0"},
    {"selection", "Use only this selection. Without it, `PUT` sets both.", PARAMS_CLIPBOARD,
     STORED_CHOICE(selection, selection_names), .example = "clipboard"},

    {"action", "Reply as `/snapshot.jpg` or `/stream.mjpg`, with their parameters and the token.",
     PARAMS_ALIAS, STORED_CHOICE(alias, alias_names), .example = "snapshot"},
    {0},
};
