#include "server/settings/options.h"

#include "codec/files/picture_files.h"
#include "lib/analysis.h"
#include "server/settings/settings.h"

const struct command_spec command_specs[COMMAND_COUNT] = {
    [COMMAND_SERVE] = {"serve", "", 0, "Serve the screen over HTTP. This is the default."},
    [COMMAND_SHOT] = {"shot", "[-o FILE]", 0,
                      "Save a screenshot as PNG, JPEG or PPM, by the extension. Without -o it goes "
                      "to standard output, or to a dated file if that is a terminal."},
    [COMMAND_ENCODE] =
        {"encode", "[-o FILE]", 0,
         "Record the source until it ends or until Ctrl-C. The extension selects the format: .tcs, "
         ".tcs.gz, .tcs.zst, .html (a web page with a player) or .mp4."},
    [COMMAND_DECODE] = {"decode", "FILE -o OUT", 1,
                        "Convert a recording. OUT can be run.html for a web page with a player, "
                        "run.mp4 for a video, last.png for the last frame, f%04d.png for every "
                        "frame, steps.jsonl for the steps and their pictures, or - for PPM images "
                        "on standard output."},
    [COMMAND_ANALYZE] = {"analyze", "", 0,
                         "Print each frame's colour histogram as a line of JSON."},
    [COMMAND_DIFF] = {"diff", "A.png B.png [-o FILE]", 2,
                      "Print how A differs from the baseline B, and save the difference as a PNG."},
    [COMMAND_RUN] = {"run", "[-o FILE] -- COMMAND...", 0,
                     "Run a command on a private Xvfb with a server, and exit with its status. "
                     "FILE gets the recording: .html, .mp4, .tcs, .tcs.gz or .tcs.zst."},
    [COMMAND_MCP] = {"mcp", "[--control]", 0,
                     "Serve MCP tools to an AI agent on standard input and output, for this "
                     "display or for the server at --url."},
};

enum {
    SERVE = 1 << COMMAND_SERVE,
    SHOT = 1 << COMMAND_SHOT,
    ENCODE = 1 << COMMAND_ENCODE,
    DECODE = 1 << COMMAND_DECODE,
    ANALYZE = 1 << COMMAND_ANALYZE,
    DIFF = 1 << COMMAND_DIFF,
    RUN = 1 << COMMAND_RUN,
    MCP = 1 << COMMAND_MCP,
    SERVING = SERVE | RUN,
    CAPTURING = SERVING | MCP | SHOT | ENCODE | ANALYZE,
    ALL = CAPTURING | DECODE | DIFF,
};

#define VIEW .kind = OPTION_VIEW
#define ACTION .kind = OPTION_ACTION, .flag_only = true
#define STORE(type, member) .kind = OPTION_##type, .field = offsetof(struct settings, member)
#define INT(member, from, to) STORE(INT, member), .lowest = (from), .highest = (to)
#define CHOICE(member, names) STORE(CHOICE, member), .choices = (names)
#define XVFB_RUN(short_flag) RUN, .letter = (short_flag), .of_xvfb_run = true
#define PARAMETER(name, member) STORE(PARAMETER, member), .parameter = (name)

const char *const engine_choice_names[] = {
    [ENGINE_AUTO] = "auto", [ENGINE_CUDA] = "cuda",
    [ENGINE_CPU] = "cpu",   [ENGINE_SCALAR] = "scalar",
    [ENGINE_AVX2] = "avx2", [ENGINE_AVX512] = "avx512",
    [ENGINE_NEON] = "neon", NULL,
};

static const char *const keep_names[] = {[KEEP_ALWAYS] = "always", [KEEP_FAILED] = "failed", NULL};
static const char *const bus_names[] = {[BUS_PRIVATE] = "private", [BUS_SHARED] = "shared", NULL};
static const char *const protocol_names[] = {"MIT-MAGIC-COOKIE-1", ".", NULL};

const struct option_spec option_specs[] = {
    {"source", "SOURCE",
     "auto, x11, wayland, portal, raw:WxH:FILE, image:FILE, y4m:FILE, mjpeg:FILE or stream:FILE. A "
     "FILE of - is standard input.",
     "auto", CAPTURING & ~RUN, STORE(TEXT, source), .section = "Source"},
    {"display", "DISPLAY", "The X display, in place of $DISPLAY.", NULL, CAPTURING & ~RUN,
     STORE(TEXT, display)},
    {"framebuffer", "FILE", "Read the pixels directly from this file of `Xvfb -fbdir`.", NULL,
     CAPTURING & ~RUN, STORE(TEXT, framebuffer)},
    {"size", "WxH[xDEPTH]", "The size of the private screen.", "1280x1024x24", RUN,
     STORE(SCREEN, size)},
    {"max-size", "WxH", "The size that the screen may later grow to.", NULL, RUN,
     STORE(SCREEN, max_size)},
    {"desktop", NULL, "Also start a window manager and the accessibility bus.", NULL, RUN,
     STORE(SWITCH, desktop)},
    {"session-bus", "BUS", "Give the command a D-Bus session of its own, or the caller's.",
     "private", RUN, CHOICE(session_bus, bus_names)},
    {"fps", "N", "Capture at most N times a second. Also the rate of raw and mjpeg files.", "60",
     CAPTURING, VIEW, .run_default_text = "30"},
    {"monitor", "NAME", "Capture only this monitor, given by name or index.", NULL, CAPTURING, VIEW,
     .protects = true},
    {"window", "ID", "Capture only this window, even while it is covered.", NULL, CAPTURING, VIEW,
     .protects = true},
    {"title", "TEXT", "Capture only the topmost window whose title contains TEXT.", NULL,
     SHOT | ENCODE | ANALYZE, VIEW, .flag_only = true},
    {"crop", "X,Y,W,H", "Capture only this part of the screen, monitor or window.", NULL, CAPTURING,
     VIEW, .protects = true},

    {"scale", "F", "Scale by F, which is above 0 and at most " TEXT_OF(VIEW_MAX_SCALE) ".", NULL,
     CAPTURING, VIEW, .section = "Image (for serve, the defaults of a request)"},
    {"width", "N", "Shrink to fit this width.", NULL, CAPTURING, VIEW},
    {"height", "N", "Shrink to fit this height.", NULL, CAPTURING, VIEW},
    {"fit", "FIT", "With exact, stretch to exactly that width and height.", "contain", CAPTURING,
     VIEW, .choices = fit_names},
    {"gray", NULL, "Convert to grayscale.", NULL, CAPTURING, VIEW},
    {"cursor", NULL, "Draw the mouse pointer. On by default for streams and recordings.", NULL,
     CAPTURING, VIEW},

    {"engine", "NAME", "auto takes the GPU if one works, and else the CPU.", "auto", ALL,
     CHOICE(engine, engine_choice_names), .run_default_text = "cpu", .section = "Engine"},
    {"gpu", "N", "The CUDA device.", "0", ALL, INT(gpu, 0, 1023)},
    {"threads", "N", "Threads of the CPU engine; 0 for every core that the process may use.", "0",
     ALL, INT(threads, 0, 1024)},

    {"listen", "ADDRESS", "HOST:PORT, [::1]:PORT, PORT or unix:PATH. Port 0 picks a free one.",
     "127.0.0.1:8080", SERVING, STORE(ADDRESS, listen), .run_default_text = "127.0.0.1:0",
     .section = "Server"},
    {"max-clients", "N", "The most streams and waiting requests at one time.", "1000", SERVING,
     INT(max_clients, 1, 100000)},
    {"history", "SECONDS", "How many seconds of the past to keep for /replay.", "0", SERVING,
     INT(history_s, 0, 86400), .run_default_text = "600"},
    {"history-mb", "N", "The most memory for that history, in megabytes.", "256", SERVING,
     INT(history_mb, 1, 65536), .run_default_text = "32"},
    {"record-text", NULL, "Steps keep what is typed, the keys, and the clipboard's text.", NULL,
     SERVING, STORE(SWITCH, record_text)},
    {"wall", "URL", "A server to show on the /wall page.", NULL, SERVE, STORE(URLS, wall)},

    {"token", "SECRET", "The view token, which every client must then send.", NULL, SERVING,
     STORE(SECRET, token), .protects = true, .section = "Access"},
    {"token-file", "FILE", "Read the view token from a file.", NULL, SERVING,
     STORE(TEXT, token_file), .protects = true},
    {"control-token", "SECRET",
     "The control token, which allows mouse, keyboard and clipboard access.", NULL, SERVING,
     STORE(SECRET, control_token), .protects = true},
    {"control-token-file", "FILE", "Read the control token from a file.", NULL, SERVING,
     STORE(TEXT, control_token_file), .protects = true},
    {"control-idle", "SECONDS", "How long an idle person keeps control from programs and others.",
     "10", SERVING, INT(control_idle_s, 1, 86400)},
    {"control", NULL, "Offer the tools that use the mouse, the keyboard and the clipboard.", NULL,
     MCP, STORE(SWITCH, control), .flag_only = true},
    {"allow-launch", NULL, "Let whoever has control start programs, with the action launch.", NULL,
     SERVING | MCP, STORE(SWITCH, allow_launch)},
    {"url", "URL", "Forward the messages to this server, unless --display is given.", NULL, MCP,
     STORE(TEXT, url)},
    {"url-token", "SECRET", "That server's view or control token.", NULL, MCP,
     STORE(SECRET, url_token)},
    {"no-auth", NULL, "Let everyone view without a token, and allow listening on any address.",
     NULL, SERVE, STORE(SWITCH, no_auth)},
    {"tls-cert", "FILE", "Serve HTTPS with this PEM certificate chain.", NULL, SERVE,
     STORE(TEXT, tls_cert), .protects = true},
    {"tls-key", "FILE", "The PEM key of that certificate.", NULL, SERVE, STORE(TEXT, tls_key),
     .protects = true},
    {"allow-host", "NAME", "Another host name that clients may use when there is no token.", NULL,
     SERVE, STORE(HOSTS, allow_hosts)},
    {"allow-origin", "ORIGIN", "A site whose pages may read or embed the screen.", NULL, SERVING,
     STORE(ORIGINS, allow_origins)},

    {"output", "FILE", "Where to write; - is standard output.", NULL,
     SHOT | ENCODE | DECODE | DIFF | RUN, STORE(TEXT, output), .letter = 'o', .flag_only = true,
     .section = "Output"},
    {"keep", "WHEN", "Keep the recording always, or only if the command failed.", "always", RUN,
     CHOICE(keep, keep_names)},
    {"bitrate", "N",
     "Record video regions lossy, within N kbit/s. Text and still parts stay lossless.", NULL,
     ENCODE | RUN, PARAMETER("bitrate", bitrate_kbps)},
    {"compression", "LEVEL", "best gives a smaller PNG, but is much slower.", "fast", SHOT | DECODE,
     PARAMETER("compression", compression), .choices = compression_names, .flag_only = true},
    {"quality", "N", "The quality of a JPEG, from 1 to 100.", TEXT_OF(JPEG_DEFAULT_QUALITY),
     SHOT | DECODE, PARAMETER("quality", quality), .flag_only = true},
    {"fps", "N", "Write a constant N frames a second, all of one size.", NULL, DECODE,
     STORE(RATE, constant_fps), .flag_only = true},
    {"threshold", "N", "Treat a pixel as equal if no colour channel differs by more than N.", "0",
     DIFF, PARAMETER("threshold", threshold), .flag_only = true},
    {"mode", "MODE", "What the saved image shows.", "absolute", DIFF, PARAMETER("mode", diff_mode),
     .choices = diff_mode_names, .flag_only = true},
    {"dark-below", "N", "A pixel is dark if its HSV value is below N.", TEXT_OF(DEFAULT_DARK_BELOW),
     ANALYZE, PARAMETER("dark_below", segment_limits.dark_below), .flag_only = true},
    {"neutral-below", "N", "Any other pixel is neutral if its saturation is under N.",
     TEXT_OF(DEFAULT_NEUTRAL_BELOW), ANALYZE,
     PARAMETER("neutral_below", segment_limits.neutral_below), .flag_only = true},

    {"stable", "MS", "Wait until the screen has been still for this long.", NULL, SHOT,
     PARAMETER("stable", wait.change.stable_ms), .section = "Waits and comparisons"},
    {"idle", NULL, "Wait until the programs on the display are idle.", NULL, SHOT,
     STORE(SWITCH, wait.idle)},
    {"tolerance", "N", "The screen counts as still while at most N pixels differ.", "0", SHOT,
     PARAMETER("tolerance", wait.change.tolerance)},
    {"timeout", "MS", "The longest time to wait.", TEXT_OF(WAIT_DEFAULT_TIMEOUT_MS), SHOT,
     PARAMETER("timeout", wait.timeout_ms)},
    {"on-timeout", "WHAT", "At the timeout, save the picture anyway with a warning, or fail.",
     "picture", SHOT, PARAMETER("on_timeout", wait.on_timeout), .choices = on_timeout_names},
    {"ignore", "X,Y,W,H",
     "Ignore this rectangle. For diff, transparent ignores the pixels whose alpha is 0 in the "
     "baseline.",
     NULL, SHOT | DIFF, STORE(IGNORED, wait.change.ignored)},
    {"max-pixels", "N", "Exit with status 3 if more than N pixels differ.", NULL, DIFF,
     PARAMETER("max_pixels", max_pixels)},
    {"min-score", "F",
     "Exit with status 3 if the score is below F. 0.9 allows for other font rendering.", NULL, DIFF,
     PARAMETER("min_score", min_score)},

    {"server-args", "ARGS", "More arguments for Xvfb, such as \"-screen 0 1920x1080x24 -dpi 96\".",
     NULL, XVFB_RUN('s'), STORE(WORDS, server_args), .section = "As for xvfb-run"},
    {"server-num", "N", "Use this display, and not any free one.", NULL, XVFB_RUN('n'),
     INT(server_num, 0, 59535)},
    {"auto-servernum", NULL, "If that display is in use, take the next free one.", NULL,
     XVFB_RUN('a'), STORE(SWITCH, auto_servernum)},
    {"auto-display", NULL, "The same.", NULL, XVFB_RUN('d'), STORE(SWITCH, auto_servernum)},
    {"error-file", "FILE", "Append the output of Xvfb to this file.", NULL, XVFB_RUN('e'),
     STORE(TEXT, error_file)},
    {"auth-file", "FILE", "Keep the display's cookie in this file.", NULL, XVFB_RUN('f'),
     STORE(TEXT, auth_file)},
    {"xauth-protocol", "NAME", "The kind of cookie.", NULL, XVFB_RUN('p'),
     CHOICE(xauth_protocol, protocol_names)},
    {"listen-tcp", NULL, "Let X clients with the cookie connect over TCP too.", NULL, XVFB_RUN('l'),
     STORE(SWITCH, listen_tcp)},
    {"wait", "SECONDS", "Ignored: the command starts as soon as Xvfb is ready.", NULL,
     XVFB_RUN('w'), ACTION},

    {"config", "FILE", "Read settings from this JSON file.", NULL, ALL, .kind = OPTION_ACTION,
     .protects = true, .section = "General"},
    {"help", NULL, "Show the options, of one command or of all.", NULL, ALL, ACTION, .letter = 'h'},
    {"version", NULL, "Show the version.", NULL, ALL, ACTION},
    {0},
};
