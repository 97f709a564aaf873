/* The places are divided into cells of half the needle's size, and an engine keeps the best place
 * of each. Two places in one cell overlap too much for both to be matches. So the state is small, a
 * change costs only the cells that it touches, and a good place spares its neighbours the work. */
#include "lib/search.h"

#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "codec/needle.h"

#define LEAST_CELL_SIDE 4
#define KEPT_RANKS (2 * SEARCH_MAX_MATCHES)

/* The best places of one view, brought up to date in as many calls as it takes. */
struct sweep {
    int max_loss;
    struct cells cells;
    int cell_rows;
    uint8_t *stale; /* for each cell: whether it is yet to be searched */

    const struct view *view; /* only to know it again */
    struct rect places;      /* the top left corners at which the needle fits */
    uint64_t version;

    /* While it is under way: */
    bool is_under_way, is_on_copy;
    int next_cell;     /* none before it is stale */
    struct rect piece; /* of places */
    int done;          /* of those */

    struct engine *engine; /* of the copy */
    struct pixels copy;
};

struct search {
    struct needle *needle;
    struct sweep matching, nearest;
    uint64_t matches_version;
    size_t match_count;
    struct search_match matches[SEARCH_MAX_MATCHES];
};

static void sweep_release(struct sweep *sweep)
{
    if (sweep->engine)
        sweep->engine->ops->picture_free(sweep->engine, &sweep->copy);
    free(sweep->cells.best);
    free(sweep->stale);
    *sweep = (struct sweep){sweep->max_loss, {sweep->cells.width, sweep->cells.height}};
}

static int cell_count(const struct sweep *sweep)
{
    return sweep->cells.columns * sweep->cell_rows;
}

static void mark_stale(struct sweep *sweep, struct rect places)
{
    places = rect_intersect(places, sweep->places);
    if (rect_is_empty(places))
        return;
    const struct cells *cells = &sweep->cells;
    int first = places.x / cells->width, end = divide_up(places.x + places.width, cells->width);
    for (int row = places.y / cells->height; row * cells->height < places.y + places.height; row++)
        memset(&sweep->stale[row * cells->columns + first], 1, (size_t)(end - first));
    sweep->next_cell = 0;
}

static struct rect places_in(const struct view *view, const struct needle *needle)
{
    return (struct rect){0, 0, max_int(view->picture.width - needle->width + 1, 0),
                         max_int(view->picture.height - needle->height + 1, 0)};
}

static int sweep_begin(struct sweep *sweep, const struct view *view, struct rect places,
                       struct error *err)
{
    sweep_release(sweep);
    sweep->cells.columns = divide_up(places.width, sweep->cells.width);
    sweep->cell_rows = divide_up(places.height, sweep->cells.height);
    sweep->cells.best = calloc((size_t)cell_count(sweep) + 1, sizeof *sweep->cells.best);
    sweep->stale = calloc((size_t)cell_count(sweep) + 1, 1);
    if (!sweep->cells.best || !sweep->stale) {
        sweep_release(sweep);
        return error_no_memory(err);
    }
    sweep->view = view;
    sweep->places = places;
    sweep->version = view->version;
    mark_stale(sweep, places);
    return 0;
}

static void mark_changes(struct sweep *sweep, struct view *view, const struct needle *needle)
{
    const struct tile_set *changed = view_tiles_after_version(view, sweep->version);
    for (int row = 0; row < changed->rows; row++)
        for (struct tile_span span = {0};
             tile_set_next_span(changed, row, changed->columns, &span);)
            mark_stale(sweep, (struct rect){span.first * TILE_SIDE - needle->width + 1,
                                            row * TILE_SIDE - needle->height + 1,
                                            (span.end - span.first) * TILE_SIDE + needle->width - 1,
                                            TILE_SIDE + needle->height - 1});
    sweep->version = view->version;
}

/* A sweep that has fallen behind the view could otherwise chase it for ever. */
static int go_over_to_copy(struct sweep *sweep, const struct view *view, struct error *err)
{
    struct engine *engine = sweep->engine = view->surface->engine;
    int status = sweep->copy.data
                     ? 0
                     : engine->ops->picture_new(engine, &sweep->copy, view->picture.width,
                                                view->picture.height, err);
    if (status == 0)
        status = engine->ops->draw(
            engine, &(struct drawing){.to = sweep->copy, .from = view->picture}, err);
    sweep->is_on_copy = status == 0;
    return status;
}

static int follow_view(struct sweep *sweep, struct view *view, const struct needle *needle,
                       struct error *err)
{
    struct rect places = places_in(view, needle);
    if (sweep->view != view || !rect_equal(places, sweep->places))
        return sweep_begin(sweep, view, places, err);
    if (sweep->is_on_copy || sweep->version == view->version)
        return 0;
    mark_changes(sweep, view, needle);
    return sweep->is_under_way ? go_over_to_copy(sweep, view, err) : 0;
}

/* Takes the next rectangle of stale cells, if there is one, and clears them. */
static bool take_piece(struct sweep *sweep)
{
    const struct cells *cells = &sweep->cells;
    uint8_t *first =
        memchr(sweep->stale + sweep->next_cell, 1, (size_t)(cell_count(sweep) - sweep->next_cell));
    if (!first)
        return false;
    sweep->next_cell = (int)(first - sweep->stale);
    struct rect taken = {sweep->next_cell % cells->columns, sweep->next_cell / cells->columns};
    while (taken.x + taken.width < cells->columns && first[taken.width])
        taken.width++;
    for (int at = sweep->next_cell;
         at < cell_count(sweep) && !memchr(sweep->stale + at, 0, (size_t)taken.width);
         at += cells->columns, taken.height++) {
        memset(sweep->stale + at, 0, (size_t)taken.width);
        for (int i = at; i < at + taken.width; i++)
            cells->best[i] = CELL_EMPTY;
    }
    sweep->piece =
        rect_intersect((struct rect){taken.x * cells->width, taken.y * cells->height,
                                     taken.width * cells->width, taken.height * cells->height},
                       sweep->places);
    sweep->done = 0;
    return true;
}

static bool has_work(struct sweep *sweep)
{
    return sweep->done < sweep->piece.width * sweep->piece.height || take_piece(sweep);
}

static int sweep_update(struct sweep *sweep, struct view *view, const struct needle *needle,
                        int64_t until_us, struct error *err)
{
    struct engine *engine = view->surface->engine;
    int status = follow_view(sweep, view, needle, err);
    if (status < 0)
        return status;
    for (bool is_first = true; (sweep->is_under_way = has_work(sweep)); is_first = false) {
        if (!is_first && clock_now_us() >= until_us)
            return 0;
        struct find_request request = {sweep->is_on_copy ? sweep->copy : view->picture,
                                       needle,
                                       sweep->max_loss,
                                       sweep->piece,
                                       sweep->cells,
                                       until_us};
        status = engine->ops->find(engine, &request, &sweep->done, err);
        if (status < 0)
            return status;
    }
    sweep->is_on_copy = false;
    return 1;
}

/* Whether a better place lies within a cell's width and height. */
static bool is_outdone(const struct sweep *sweep, int column, int row)
{
    const struct cells *cells = &sweep->cells;
    uint64_t rank = cells->best[row * cells->columns + column];
    for (int y = max_int(row - 1, 0); y < min_int(row + 2, sweep->cell_rows); y++) {
        for (int x = max_int(column - 1, 0); x < min_int(column + 2, cells->columns); x++) {
            uint64_t other = cells->best[y * cells->columns + x];
            if (other < rank && abs(rank_x(other) - rank_x(rank)) <= cells->width &&
                abs(rank_y(other) - rank_y(rank)) <= cells->height)
                return true;
        }
    }
    return false;
}

static struct search_match match_of(uint64_t rank, const struct needle *needle)
{
    return (struct search_match){{rank_x(rank), rank_y(rank), needle->width, needle->height},
                                 score_of_loss(rank_loss(rank))};
}

/* Sorts them, and returns how many stay. */
static size_t keep_best(uint64_t *ranks, size_t count)
{
    sort_ascending(ranks, count);
    return count < SEARCH_MAX_MATCHES ? count : SEARCH_MAX_MATCHES;
}

static void list_matches(struct search *search)
{
    const struct sweep *sweep = &search->matching;
    uint64_t ranks[KEPT_RANKS], worst = CELL_EMPTY;
    size_t count = 0;
    for (int i = 0; i < cell_count(sweep); i++) {
        if (sweep->cells.best[i] >= worst ||
            is_outdone(sweep, i % sweep->cells.columns, i / sweep->cells.columns))
            continue;
        ranks[count++] = sweep->cells.best[i];
        if (count == COUNT_OF(ranks)) {
            count = keep_best(ranks, count);
            worst = ranks[count - 1];
        }
    }
    search->match_count = keep_best(ranks, count);
    for (size_t i = 0; i < search->match_count; i++)
        search->matches[i] = match_of(ranks[i], search->needle);
    search->matches_version = sweep->version;
}

int search_open(struct search **out, const struct pixels *needle, double min_score,
                struct error *err)
{
    struct search *search = calloc(1, sizeof *search);
    if (!search)
        return error_no_memory(err);
    int status = needle_new(&search->needle, needle, err);
    if (status < 0) {
        free(search);
        return status;
    }
    search->matching = (struct sweep){needle_max_loss(min_score),
                                      {max_int(needle->width / 2, LEAST_CELL_SIDE),
                                       max_int(needle->height / 2, LEAST_CELL_SIDE)}};
    search->nearest = (struct sweep){LOSS_SHAPE_ALONE, {PICTURE_MAX_SIDE, PICTURE_MAX_SIDE}};
    *out = search;
    return 0;
}

void search_close(struct search *search)
{
    if (!search)
        return;
    search_drop_engine(search);
    free(search->needle);
    free(search);
}

void search_drop_engine(struct search *search)
{
    sweep_release(&search->matching);
    sweep_release(&search->nearest);
}

int search_update(struct search *search, struct view *view, int64_t until_us, struct error *err)
{
    int status = sweep_update(&search->matching, view, search->needle, until_us, err);
    if (status == 1 && search->matches_version != search->matching.version)
        list_matches(search);
    return status;
}

uint64_t search_version(const struct search *search)
{
    return search->matches_version;
}

const struct search_match *search_matches(const struct search *search, size_t *count)
{
    *count = search->match_count;
    return search->matches;
}

static bool has_best(const struct sweep *nearest)
{
    return cell_count(nearest) > 0 && *nearest->cells.best != CELL_EMPTY;
}

/* A low bar rules out little until a good place is found. So a near miss is looked for first. */
int search_nearest(struct search *search, struct view *view, int64_t until_us,
                   struct search_match *out, struct error *err)
{
    struct sweep *sweep = &search->nearest;
    int status = sweep_update(sweep, view, search->needle, until_us, err);
    if (status == 1 && !has_best(sweep) && sweep->max_loss < LOSS_ALL) {
        sweep_release(sweep);
        sweep->max_loss = LOSS_ALL;
        status = sweep_update(sweep, view, search->needle, until_us, err);
    }
    *out = status >= 0 && has_best(sweep) ? match_of(*sweep->cells.best, search->needle)
                                          : (struct search_match){0};
    return status;
}
