test('ci-workflow', find_program('workflow.py'))
