#include "capture/atspi/long_lists.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "capture/atspi/calls.h"

#define LIST_SAMPLES 16
#define LIST_HEADERS 32
#define LIST_CHILDREN_MAX 8000
#define CORNERS 4
#define LINES_MAX 512
/* With more rows or columns than could be read, some must be hidden. */
#define LEGIBLE_PIXELS 6

static int between(int first, int length, int step, int steps)
{
    return first + 1 + (int)((int64_t)max_int(length - 3, 0) * step / (steps - 1));
}

/* Asks which children lie at `count` points of the diagonal, and at the other two corners. */
static bool need_samples(struct application *application, struct node *node, int count,
                         enum fact fact)
{
    struct rect box = node->box;
    if (node->asked & FACT_BOX)
        return false;
    if (fact_claim(application, node, FACT_SAMPLES) && node_list_reset(&node->samples, count)) {
        int steps = count - 2;
        for (int i = 0; i < count; i++) {
            int across = i < steps ? i : (i - steps) * (steps - 1);
            int down = i < steps ? i : steps - 1 - across;
            call_child_at_point(application, node, between(box.x, box.width, across, steps),
                                between(box.y, box.height, down, steps), &node->samples.items[i]);
        }
        node->stale |= FACT_CHILDREN;
    }
    bool is_ready = !(node->asked & FACT_SAMPLES);
    for (int i = 0; i < node->samples.count; i++) {
        struct node *sample = node->samples.items[i];
        if (sample && node->stale & FACT_CHILDREN) {
            node_doubt(sample, fact, application->round);
            is_ready &= facts_need_fresh(application, sample, fact);
        }
    }
    return is_ready;
}

bool long_list_need_children(struct application *application, struct node *list)
{
    if (!need_samples(application, list, LIST_SAMPLES, FACT_INDEX))
        return false;
    if (!fact_claim(application, list, FACT_CHILDREN))
        return !(list->asked & FACT_CHILDREN);
    int64_t first = INT_MAX, last = 0;
    for (int i = 0; i < list->samples.count; i++) {
        const struct node *sample = list->samples.items[i];
        if (sample && sample->index >= LIST_HEADERS) {
            first = sample->index < first ? sample->index : first;
            last = sample->index > last ? sample->index : last;
        }
    }
    /* The margin covers the rows between the outermost samples and the edges. */
    first = first > last ? last : first;
    int margin = (int)((last - first) / 4) + 2 * LIST_HEADERS;
    int from = max_int((int)(first - margin), LIST_HEADERS);
    int64_t wanted = (last + margin < list->child_count ? last + margin : list->child_count) - from;
    int count = wanted > LIST_CHILDREN_MAX ? LIST_CHILDREN_MAX : max_int((int)wanted, 0);
    node_list_reset(&list->children, LIST_HEADERS + count);
    for (int i = 0; i < list->children.count; i++)
        call_child_at_index(application, list, i < LIST_HEADERS ? i : from + i - LIST_HEADERS,
                            &list->children.items[i]);
    return false;
}

/* The numbers of some rows or columns, in order. */
struct lines {
    int numbers[LINES_MAX];
    int count;
};

static void add_line(struct lines *lines, int number)
{
    int at = 0;
    while (at < lines->count && lines->numbers[at] < number)
        at++;
    if (lines->count == LINES_MAX || (at < lines->count && lines->numbers[at] == number))
        return;
    memmove(&lines->numbers[at + 1], &lines->numbers[at],
            (size_t)(lines->count++ - at) * sizeof(int));
    lines->numbers[at] = number;
}

/* Adds those between the first and the last, unless they are too many for that length. */
static bool fill_lines(struct lines *lines, int length)
{
    int first = lines->numbers[0], last = lines->numbers[max_int(lines->count - 1, 0)];
    if (last - first > length / LEGIBLE_PIXELS)
        return false;
    for (int number = first; number < last; number++)
        add_line(lines, number);
    return true;
}

/* Its name ends in its address, such as B2. Its index would overflow after row 131072. */
static void add_sample(const char *name, struct lines *rows, struct lines *columns)
{
    const char *space = strrchr(name, ' ');
    char letters[4], digits[9];
    if (sscanf(space ? space + 1 : name, "%3[A-Z]%8[0-9]", letters, digits) != 2)
        return;
    int column = 0;
    for (const char *letter = letters; *letter; letter++)
        column = 26 * column + *letter - 'A' + 1;
    add_line(columns, column - 1);
    add_line(rows, (int)strtol(digits, NULL, 10) - 1);
}

static struct node *cell_of(struct application *application, const struct node *table, int row,
                            int column)
{
    char letters[8] = "", key[256];
    char *first = &letters[sizeof letters - 1];
    for (int rest = column + 1; rest > 0; rest = (rest - 1) / 26)
        *--first = (char)('A' + (rest - 1) % 26);
    snprintf(key, sizeof key, "%.200s %s%d", table->key, first, row + 1);
    struct node *cell = nodes_get(&application->nodes, key);
    if (!cell || cell->known)
        return cell;
    cell->row = row;
    cell->column = column;
    cell->role = ATSPI_TABLE_CELL;
    cell->name = strdup(strrchr(key, ' ') + 1);
    cell->has_text = true;
    cell->known = FACT_ROLE | FACT_INTERFACES;
    return cell;
}

static void list_cells(struct application *application, struct node *table,
                       const struct lines *rows, const struct lines *columns)
{
    if (!node_list_reset(&table->children, rows->count * columns->count))
        return;
    struct node **cell = table->children.items;
    for (int r = 0; r < rows->count; r++) {
        for (int c = 0; c < columns->count; c++)
            *cell++ = cell_of(application, table, rows->numbers[r], columns->numbers[c]);
    }
}

bool sheet_need_cells(struct application *application, struct node *table)
{
    int dense = max_int(table->box.height, table->box.width / 2) / LEGIBLE_PIXELS;
    int count = table->needs_dense_samples ? clamp_int(dense, CORNERS, LINES_MAX) : CORNERS;
    if (!need_samples(application, table, count, FACT_NAME))
        return false;
    if (!fact_claim(application, table, FACT_CHILDREN))
        return true;
    struct lines rows = {0}, columns = {0};
    for (int i = 0; i < table->samples.count; i++) {
        if (table->samples.items[i] && table->samples.items[i]->name)
            add_sample(table->samples.items[i]->name, &rows, &columns);
    }
    bool has_gaps = !fill_lines(&rows, table->box.height);
    has_gaps |= !fill_lines(&columns, table->box.width);
    bool must_sample_again = has_gaps && !table->needs_dense_samples;
    table->needs_dense_samples = has_gaps;
    if (must_sample_again) {
        table->stale |= FACT_SAMPLES;
        return sheet_need_cells(application, table);
    }
    list_cells(application, table, &rows, &columns);
    return true;
}
