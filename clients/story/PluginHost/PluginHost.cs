using System.IO;
using System.Reflection;
using System.Runtime.Loader;

/// <summary>
/// Runs a game's assembly as Godot's editor does: in a context of its own, and from memory, so that no assembly has a
/// folder in which a native library could be found. Its arguments are the assembly, and then the game's own.
/// </summary>
internal sealed class PluginHost(string game) : AssemblyLoadContext(isCollectible: true)
{
    private readonly AssemblyDependencyResolver resolver = new(game);

    private static void Main(string[] arguments) =>
        new PluginHost(arguments[0]).FromMemory(arguments[0]).EntryPoint!.Invoke(null, [arguments[1..]]);

    protected override Assembly? Load(AssemblyName name) =>
        resolver.ResolveAssemblyToPath(name) is string path ? FromMemory(path) : null;

    protected override nint LoadUnmanagedDll(string name) =>
        resolver.ResolveUnmanagedDllToPath(name) is string path ? LoadUnmanagedDllFromPath(path) : 0;

    private Assembly FromMemory(string path) => LoadFromStream(new MemoryStream(File.ReadAllBytes(path)));
}
