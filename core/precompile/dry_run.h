/* Learning which modules a user's work needs, by running it on a device that does nothing. */
#ifndef PRECOMPILE_DRY_RUN_H
#define PRECOMPILE_DRY_RUN_H

#include "core/shared/portable_abi.h"

#include <anygpu/precompile.h>

/* Shows the visitor every module that the recipe's expressions ask for, maybe more than once. */
ag_status dry_run(const ag_pack_recipe *recipe, module_visitor *visitor);

#endif
