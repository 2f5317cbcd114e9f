/* SPDX-License-Identifier: MIT */
/*
 * Mutates a record fact by fact. Changed bytes mostly give a line that the reader refuses, and so
 * seldom reach the code that has to cope with facts that are missing, misplaced or extreme.
 */
#ifndef TESTS_FUZZ_FACT_MUTATOR_H
#define TESTS_FUZZ_FACT_MUTATOR_H

#include <jansson.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "driver/base/memory.h"

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t max_size);

enum mutation {
    DROP_FACT,
    DROP_KIND,
    COPY_FACT,
    MOVE_FACT,
    DROP_MEMBER,
    BORROW_MEMBER,
    CHANGE_MEMBER,
    CHANGE_BYTES,
    MUTATION_COUNT,
};

static size_t pick(unsigned *seed, size_t count)
{
    return (size_t)rand_r(seed) % count;
}

/* As far as they are JSON objects with members. */
static json_t *parse_facts(const uint8_t *data, size_t size)
{
    json_t *facts = json_array();
    for (size_t at = 0; at < size;) {
        json_error_t end;
        json_t *fact = json_loadb((const char *)data + at, size - at, JSON_DISABLE_EOF_CHECK, &end);
        if (!json_object_size(fact)) {
            json_decref(fact);
            break;
        }
        json_array_append_new(facts, fact);
        at += (size_t)end.position;
    }
    return facts;
}

/* Frees the facts, and leaves out those that do not fit. */
static size_t write_facts(json_t *facts, uint8_t *data, size_t max_size)
{
    size_t size = 0;
    for (size_t i = 0; i < json_array_size(facts); i++) {
        const size_t room = max_size - size;
        const size_t length =
            json_dumpb(json_array_get(facts, i), (char *)data + size, room, JSON_COMPACT);
        if (length >= room)
            break;
        size += length;
        data[size++] = '\n';
    }
    json_decref(facts);
    return size;
}

static json_t *any_fact(const json_t *facts, unsigned *seed)
{
    return json_array_get(facts, pick(seed, json_array_size(facts)));
}

static const char *any_key(json_t *fact, unsigned *seed)
{
    void *member = json_object_iter(fact);
    for (size_t skipped = pick(seed, json_object_size(fact)); skipped; skipped--)
        member = json_object_iter_next(fact, member);
    return json_object_iter_key(member);
}

static json_int_t changed_number(json_int_t number, unsigned *seed)
{
    const uint64_t old = (uint64_t)number, power = UINT64_C(1) << pick(seed, 64);
    const uint64_t choices[] = {0,       1,     old + 1,   old - 1,    old * 2,
                                old / 2, power, power - 1, UINT32_MAX, INT64_MAX};
    return (json_int_t)(choices[pick(seed, COUNT_OF(choices))] & INT64_MAX);
}

static void change_member(json_t *fact, unsigned *seed)
{
    const char *key = any_key(fact, seed);
    json_t *value = json_object_get(fact, key);
    if (json_is_boolean(value)) {
        json_object_set_new(fact, key, json_boolean(json_is_false(value)));
        return;
    }
    if (json_array_size(value))
        value = json_array_get(value, pick(seed, json_array_size(value)));
    json_integer_set(value, changed_number(json_integer_value(value), seed));
}

static void drop_kind(json_t *facts, const json_t *fact)
{
    json_t *kind = json_incref(json_object_get(fact, "fact"));
    for (size_t i = json_array_size(facts); i-- > 0;) {
        if (json_equal(json_object_get(json_array_get(facts, i), "fact"), kind))
            json_array_remove(facts, i);
    }
    json_decref(kind);
}

static void borrow_member(json_t *fact, json_t *lender, unsigned *seed)
{
    const char *key = any_key(lender, seed);
    json_object_set_new(fact, key, json_deep_copy(json_object_get(lender, key)));
}

static void mutate_facts(json_t *facts, enum mutation mutation, unsigned *seed)
{
    const size_t chosen = pick(seed, json_array_size(facts));
    json_t *fact = json_incref(json_array_get(facts, chosen));
    if (mutation == DROP_FACT || mutation == MOVE_FACT)
        json_array_remove(facts, chosen);
    if (mutation == COPY_FACT || mutation == MOVE_FACT)
        json_array_insert(facts, pick(seed, json_array_size(facts) + 1), fact);
    else if (mutation == DROP_KIND)
        drop_kind(facts, fact);
    else if (mutation == DROP_MEMBER)
        json_object_del(fact, any_key(fact, seed));
    else if (mutation == BORROW_MEMBER)
        borrow_member(fact, any_fact(facts, seed), seed);
    else if (mutation == CHANGE_MEMBER)
        change_member(fact, seed);
    json_decref(fact);
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed)
{
    const enum mutation mutation = pick(&seed, MUTATION_COUNT);
    json_t *facts = mutation == CHANGE_BYTES ? NULL : parse_facts(data, size);
    if (!json_array_size(facts)) {
        json_decref(facts);
        return LLVMFuzzerMutate(data, size, max_size);
    }
    mutate_facts(facts, mutation, &seed);
    return write_facts(facts, data, max_size);
}

/* One fact of the second record goes into the first. */
size_t LLVMFuzzerCustomCrossOver(const uint8_t *data, size_t size, const uint8_t *other_data,
                                 size_t other_size, uint8_t *out, size_t max_size, unsigned seed)
{
    json_t *facts = parse_facts(data, size), *others = parse_facts(other_data, other_size);
    if (json_array_size(others))
        json_array_insert(facts, pick(&seed, json_array_size(facts) + 1), any_fact(others, &seed));
    json_decref(others);
    return write_facts(facts, out, max_size);
}

#endif
