// The declarations that the exported scripts use, so that a compiler can check them where Unity cannot run.

using System;

namespace UnityEngine
{
    public sealed class ExecuteAlways : Attribute { }
    public sealed class RequireComponent : Attribute { public RequireComponent(Type first, Type second) { } }
    public sealed class TooltipAttribute : Attribute { public TooltipAttribute(string text) { } }

    public struct Vector3
    {
        public Vector3(float x, float y, float z) { }
        public static Vector3 operator -(Vector3 vector) => vector;
    }

    public struct Vector4 { }

    public struct Color
    {
        public Color(float r, float g, float b) { }
        public Color linear => this;
        public static implicit operator Vector4(Color color) => default(Vector4);
    }

    public struct Bounds { public void Expand(float amount) { } }

    public class Component
    {
        public Transform transform { get; }
        public T GetComponent<T>() => default(T);
    }

    public class Transform : Component
    {
        public Vector3 position { get; set; }
        public Vector3 forward { get; set; }
        public void LookAt(Vector3 target) { }
    }

    public class MonoBehaviour : Component { }
    public sealed class Light : Component { }
    public sealed class Mesh { public Bounds bounds { get; } }
    public sealed class MeshFilter : Component { public Mesh sharedMesh { get; } }
    public sealed class Texture2D { public static Texture2D blackTexture { get; } }
    public static class RenderSettings { public static Light sun { get; } }
    public static class Time { public static float deltaTime { get; } }

    public sealed class Camera : Component
    {
        public static Camera main { get; }
        public float fieldOfView { get; set; }
        public float nearClipPlane { get; set; }
        public float farClipPlane { get; set; }
    }

    public sealed class MeshRenderer : Component
    {
        public Bounds localBounds { get; set; }
        public void SetPropertyBlock(MaterialPropertyBlock block) { }
    }

    public sealed class MaterialPropertyBlock
    {
        public void SetFloat(string name, float value) { }
        public void SetVector(string name, Vector4 value) { }
        public void SetTexture(string name, Texture2D value) { }
    }
}
