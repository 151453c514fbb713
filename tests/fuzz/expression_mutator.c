/* Changes to bytes seldom get past the parser, so most of a text's mutations put a well-formed call
 * with awkward arguments in the place of a word, or an assignment in front. */
#include <anygpu/anygpu.h>
#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* NOLINTBEGIN(readability-identifier-naming): libFuzzer's names */
size_t LLVMFuzzerMutate(uint8_t *data, size_t bytes, size_t capacity);
AG_API size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t bytes, size_t capacity, unsigned seed);
/* NOLINTEND(readability-identifier-naming) */

/* A grammar: each rule has alternatives between spaces, in which `$` and a digit stand for a rule,
 * and `$f` for a function. expression.c binds the names. */
static const char *const rules[] = {
    /* 0: any value */ "$1 $1 $2 $2 $2 $3 $4 $5",
    /* 1: an array */
    "x a b z i m h o x a b z a.T x[::-1] b[:,::2] o.T $1.astype($4) $1[$7] $1[$7,$7] [$0,$0] $6 "
    "($1+$0) ($1@$1) ($0**$0) zeros($3,$4) broadcast_to(h,$3) broadcast_to($1,$3) empty((0,$2)) "
    "empty(($2,0)) empty((0,$2,$2)) empty(($2,0,0)) broadcast_to(a,($2,3,3))",
    /* 2: a number */
    "0 1 2 3 -1 -2 0 1 2 3 -1 5 8 17 64 0.5 1j nan inf -inf 1e308 True 2**31 2**32 2**61 2**62 "
    "2**63-1 -2**63 -2**63+1 2**63 2**64-1 2**100",
    /* 3: a tuple */
    "() ($2,) ($2,$2) ($2,$2) ($2,$2,$2) ($3,$3) (1,1,1,1,1,1,1,$2) $1.shape",
    /* 4: a type */
    "bool int8 uint8 int32 int64 uint64 float16 bfloat16 float32 float64 complex64 complex128",
    /* 5: an option */
    "None None False 'ortho' 'forward' 'same' 'valid' 'full' 'edge' 'reflect' 'wrap' 'symmetric' "
    "'clip' 'right' 'fft' 'direct' 'complete' 'r' 'U' 'fro' 'nuc'",
    /* 6: a call */
    "$f($0) $f($1) $f($1,$0) $f($1,$0) $f($1,$1) $f($0,$0) $f($1,$0,$0) $f($1,$1,$0) $f($0,$0,$0) "
    "$f($1,$0,$0,$0) $f($1,$8) $f($1,$0,$8) $f($0,$8,$8) $f($1)[$2]",
    /* 7: an index */ "$2 $2:$2 ::$2 $2:$2:$2 : ... None $1",
    /* 8: a keyword */
    "axis=$2 axis=$3 axes=$3 dtype=$4 keepdims=True n=$2 k=$2 mode=$5 method=$5 norm=$5 ord=$0 "
    "ddof=$2 offset=$2 shape=$3 size=$3 seed=$2 upper=True minlength=$2",
    /* 9: a statement that assigns */
    "x[$7]=$0 a[$7,$7]=$0 b[$7,$7]+=$0 $1[$7]=$1 $1[$7]-=$1[$7] x+=$0 a@=$1 z*=$0 i<<=$0 b//=$0 "
    "h**=$0 "
    "x[1:]=x[:-1] a[:]=a.T a[$7],x[$7]=$0,$0 x=$1 a=$1[$7] x,a=$1,$1 $9;$9 $9;$9",
};

static void write_function(FILE *text, unsigned *seed)
{
    ag_function_info info = {.size = sizeof info};
    size_t count = 0;
    ag_function_count(&count);
    ag_function_describe((size_t)rand_r(seed) % count, &info);
    fputs(info.name, text);
}

/* Deep down it takes the first alternative, which ends the recursion. */
static void write_rule(FILE *text, int rule, int depth, unsigned *seed)
{
    const char *chosen = rules[rule];
    int seen = 1;
    for (const char *at = chosen; depth < 6 && (at = strchr(at, ' ')); at++)
        chosen = rand_r(seed) % ++seen ? chosen : at + 1;
    for (const char *c = chosen; *c && *c != ' '; c++) {
        if (*c != '$')
            fputc(*c, text);
        else if (*++c == 'f')
            write_function(text, seed);
        else
            write_rule(text, *c - '0', depth + 1, seed);
    }
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t bytes, size_t capacity, unsigned seed)
{
    enum { VALUE = 0, NUMBER = 2, CALL = 6, ASSIGNMENT = 9 };
    enum { CHANGE_BYTES, REPLACE_ALL, PREPEND, REPLACE_WORD };
    int choice = rand_r(&seed) % (REPLACE_WORD + 2);
    if (choice == CHANGE_BYTES || bytes == 0)
        return LLVMFuzzerMutate(data, bytes, capacity);
    size_t start = choice < REPLACE_WORD ? 0 : rand_r(&seed) % bytes;
    size_t end = choice == REPLACE_ALL ? bytes : start;
    while (start > 0 && isalnum(data[start - 1]))
        start--;
    while (choice != PREPEND && end < bytes && isalnum(data[end]))
        end++;

    char *changed;
    size_t length;
    FILE *text = open_memstream(&changed, &length);
    fwrite(data, 1, start, text);
    if (choice < REPLACE_WORD)
        write_rule(text, choice == PREPEND ? ASSIGNMENT : CALL, 0, &seed);
    else if (end < bytes && data[end] == '(')
        write_function(text, &seed);
    else
        write_rule(text, isdigit(data[start]) ? NUMBER : VALUE, 0, &seed);
    if (choice == PREPEND)
        fputc(';', text);
    fwrite(data + end, 1, bytes - end, text);
    fclose(text);
    if (length <= capacity)
        memcpy(data, changed, length);
    free(changed);
    return length <= capacity ? length : bytes;
}
