core_sources += files(
  'lower.c',
  'lower_boxes.c',
  'lower_emit.c',
  'lower_plan.c',
  'lower_steps.c',
  'lower_terms.c',
)
