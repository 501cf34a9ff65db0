// C++ names of several kinds. It is never run.
namespace geometry
{
template <typename Number> struct Grid {
    Number cells[8]; // NOLINT(misc-non-private-member-variables-in-classes)
    __attribute__((always_inline)) Number corner(int index) const
    {
        return cells[index] * cells[index + 1];
    }
    __attribute__((noinline)) Number sum(int count) const
    {
        Number total = 0;
        for (int i = 0; i < count; i++)
            total += corner(i);
        return total;
    }
};

__attribute__((noinline)) int scale(int size)
{
    return size * 3;
}

__attribute__((noinline)) double scale(double size)
{
    return size * 5;
}

namespace
{
inline __attribute__((always_inline)) int hidden(const volatile int *size)
{
    return *size / (*size + 7);
}
} // namespace
} // namespace geometry

int main(int argc, char **)
{
    static geometry::Grid<double> grid;
    grid.cells[argc] = geometry::scale(1.0 * argc);
    auto halve = [](const volatile int *size) __attribute__((always_inline)) { return *size / 2; };
    return static_cast<int>(grid.sum(argc)) + geometry::scale(geometry::hidden(&argc)) + halve(&argc);
}
