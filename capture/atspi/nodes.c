#include "capture/atspi/nodes.h"

#include <stdlib.h>
#include <string.h>

#define FIRST_BUCKETS 1024
/* Until then, a spreadsheet's cell that has been scrolled away keeps its reference. */
#define SWEEP_MIN_COUNT 20000

void node_doubt(struct node *node, unsigned facts, uint64_t round)
{
    node->stale |= facts & ~node_fresh_facts(node, round);
}

bool node_list_reset(struct node_list *list, int count)
{
    free(list->items);
    list->items = calloc((size_t)count + 1, sizeof(struct node *));
    list->count = list->items ? count : 0;
    return list->items;
}

static struct node **bucket_of(const struct node_table *table, const char *key)
{
    uint32_t hash = 2166136261U; /* FNV-1a */
    for (; *key; key++)
        hash = (hash ^ (uint8_t)*key) * 16777619U;
    return &table->buckets[hash % table->bucket_count];
}

static void insert(struct node_table *table, struct node *node)
{
    struct node **bucket = bucket_of(table, node->key);
    node->next = *bucket;
    *bucket = node;
}

static void grow(struct node_table *table)
{
    struct node_table old = *table;
    size_t count = old.bucket_count ? 4 * old.bucket_count : FIRST_BUCKETS;
    struct node **buckets = calloc(count, sizeof(struct node *));
    if (!buckets)
        return;
    table->buckets = buckets;
    table->bucket_count = count;
    for (size_t i = 0; i < old.bucket_count; i++) {
        for (struct node *node = old.buckets[i], *next; node; node = next) {
            next = node->next;
            insert(table, node);
        }
    }
    free(old.buckets);
}

struct node *nodes_find(const struct node_table *table, const char *key)
{
    struct node *node = table->bucket_count ? *bucket_of(table, key) : NULL;
    while (node && strcmp(node->key, key) != 0)
        node = node->next;
    return node;
}

struct node *nodes_get(struct node_table *table, const char *key)
{
    struct node *node = nodes_find(table, key);
    if (node)
        return node;
    if (table->count >= table->bucket_count)
        grow(table);
    size_t key_size = strlen(key) + 1;
    if (!table->bucket_count || !(node = calloc(1, sizeof *node + key_size)))
        return NULL;
    memcpy(node->key, key, key_size);
    insert(table, node);
    table->count++;
    return node;
}

void nodes_each(struct node_table *table, void (*visit)(struct node *node))
{
    for (size_t i = 0; i < table->bucket_count; i++) {
        for (struct node *node = table->buckets[i], *next; node; node = next) {
            next = node->next;
            visit(node);
        }
    }
}

static void free_node(struct node *node)
{
    free(node->name);
    free(node->description);
    free(node->placeholder);
    free(node->text);
    free(node->cell_path);
    free(node->children.items);
    free(node->samples.items);
    free(node);
}

struct marking {
    struct node **found;
    size_t count;
    uint64_t walk;
};

static void mark(struct marking *marking, struct node *const *nodes, int count)
{
    for (int i = 0; i < count; i++) {
        if (nodes[i] && nodes[i]->visited_walk != marking->walk) {
            nodes[i]->visited_walk = marking->walk;
            marking->found[marking->count++] = nodes[i];
        }
    }
}

void nodes_sweep(struct node_table *table, struct node *root, uint64_t walk)
{
    if (table->count < SWEEP_MIN_COUNT || table->count < 2 * table->kept_count)
        return;
    struct marking marking = {calloc(table->count, sizeof(struct node *)), 0, walk};
    if (!marking.found)
        return;
    mark(&marking, &root, 1);
    for (size_t i = 0; i < marking.count; i++) {
        const struct node *node = marking.found[i];
        mark(&marking, node->children.items, node->children.count);
        mark(&marking, node->samples.items, node->samples.count);
        mark(&marking, &node->label, 1);
        mark(&marking, &node->choice, 1);
    }
    free(marking.found);
    for (size_t i = 0; i < table->bucket_count; i++) {
        for (struct node **link = &table->buckets[i], *node; (node = *link);) {
            if (node->visited_walk == walk) {
                link = &node->next;
            } else {
                *link = node->next;
                free_node(node);
            }
        }
    }
    table->count = table->kept_count = marking.count;
}

void nodes_free(struct node_table *table)
{
    nodes_each(table, free_node);
    free(table->buckets);
    *table = (struct node_table){0};
}
