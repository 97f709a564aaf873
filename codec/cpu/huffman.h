/* Builds Huffman codes, and writes the head of a dynamic deflate block. */
#pragma once

#include "codec/rules/huffman.h"

/* Two or more symbols must be used. The lengths of the others stay as they are. The codes are
 * reversed, as deflate sends them lowest bit first. */
void huffman_build(const uint32_t *counts, int symbols, int max_bits, uint8_t *lengths,
                   uint16_t *codes);

/* `lengths` holds those of the literals and lengths, then those of the distances. */
void block_header_write(struct bit_writer *writer, const uint8_t *lengths);
