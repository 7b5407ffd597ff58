def test_the_command(in_blender, sample_scene):
    in_blender("test_command.py", built=sample_scene)
